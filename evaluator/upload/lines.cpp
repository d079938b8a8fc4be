#include "upload/lines.h"

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace kettle {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Blanks the comments in one line. A string that it leaves open ends with it.
void blank_comments(std::string& line, bool is_python, bool& in_block) {
  char open_quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = std::string_view(line).substr(i);
    if (in_block) {
      in_block = !rest.starts_with("*/");
      if (!in_block) line[i++] = ' ';
      line[i] = ' ';
    } else if (open_quote) {
      if (line[i] == open_quote) open_quote = 0;
      if (line[i] == '\\') ++i;
    } else if (line[i] == '"' || line[i] == '\'') {
      open_quote = line[i];
    } else if (rest.starts_with("/*")) {
      in_block = true;
      line.replace(i++, 2, "  ");
    } else if (rest.starts_with("//") || (is_python && line[i] == '#')) {
      line.replace(i, rest.size(), rest.size(), ' ');
    }
  }
}

}  // namespace

std::vector<Line> numbered_lines(std::string_view source, bool is_python) {
  std::vector<Line> lines;
  bool in_block = false;
  for (const std::string_view text : split_lines(source)) {
    Line line = {static_cast<int>(lines.size()) + 1, std::string(text), std::string(text)};
    blank_comments(line.code, is_python, in_block);
    lines.push_back(std::move(line));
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
