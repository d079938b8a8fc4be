#include "driver/check/upload/lines.h"

#include <algorithm>
#include <cctype>

#include "driver/build/tokens.h"
#include "support/text.h"

namespace kettle {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// `part` is of `source`, and `code` is a copy of that.
void blank_comments(std::string_view part, Syntax syntax, std::string_view source,
                    std::string& code) {
  for (const Token& token : tokenize(part, syntax)) {
    if (token.kind == Token::Kind::Comment) {
      for (char& c :
           std::span(code).subspan(token.text.data() - source.data(), token.text.size())) {
        if (c != '\n' && c != '\r') c = ' ';
      }
    } else if (syntax == Syntax::Python && token.kind == Token::Kind::String &&
               token.closing().size() == 3) {
      blank_comments(token.body(), Syntax::Cpp, source, code);
    }
  }
}

}  // namespace

std::vector<Line> numbered_lines(std::string_view source, bool is_python) {
  std::string code(source);
  blank_comments(source, is_python ? Syntax::Python : Syntax::Cpp, source, code);
  std::vector<Line> lines;
  for (const std::string_view text : split_lines(source)) {
    lines.push_back({static_cast<int>(lines.size()) + 1, std::string(text),
                     code.substr(text.data() - source.data(), text.size())});
  }
  return lines;
}

std::string_view word_at(std::string_view text, std::size_t position) {
  std::size_t start = position;
  while (start > 0 && is_word_character(text[start - 1])) --start;
  text.remove_prefix(start);
  return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

}  // namespace kettle
