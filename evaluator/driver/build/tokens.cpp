#include "driver/build/tokens.h"

#include <algorithm>
#include <array>
#include <string>

namespace kettle {
namespace {

using Kind = Token::Kind;

constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) > 127;
}

std::size_t up_to(std::string_view text, std::size_t position) {
  return std::min(position, text.size());
}

std::size_t newline_length(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return text.starts_with('\n') || text.starts_with('\r') ? 1 : 0;
}

std::size_t number_length(std::string_view text, Syntax syntax) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const bool is_exponents_sign =
        (c == '+' || c == '-') &&
        std::string_view(is_hex ? "pP" : "eE").find(text[end - 1]) != npos;
    const bool is_separator = c == '\'' && syntax == Syntax::Cpp && end + 1 < text.size() &&
                              is_word_character(text[end + 1]);
    if (!is_word_character(c) && c != '.' && !is_exponents_sign && !is_separator) break;
  }
  return end;
}

bool is_string_prefix(std::string_view word, Syntax syntax) {
  if (syntax == Syntax::Python)
    return word.size() <= 2 && word.find_first_not_of("bfruBFRU") == npos;
  if (word.ends_with('R')) word.remove_suffix(1);
  return word.empty() || word == "L" || word == "u" || word == "U" || word == "u8";
}

/// `text` starts at the quote.
std::size_t raw_string_length(std::string_view text) {
  constexpr std::size_t longest_delimiter = 16;
  const std::size_t open = text.substr(0, longest_delimiter + 2).find('(');
  if (open == npos) return 1;
  const std::string closing = ")" + std::string(text.substr(1, open - 1)) + '"';
  const std::size_t end = text.find(closing, open);
  return end == npos ? text.size() : end + closing.size();
}

std::string_view quotes_at_start(std::string_view text) {
  return text.substr(0, text.starts_with(R"(""")") || text.starts_with("'''") ? 3 : 1);
}

/// `text` starts at the quote.
std::size_t string_length(std::string_view text, Syntax syntax) {
  const std::string_view quotes =
      syntax == Syntax::Python ? quotes_at_start(text) : text.substr(0, 1);
  for (std::size_t at = quotes.size(); at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with(quotes)) return at + quotes.size();
    if (quotes.size() == 1 && newline_length(rest) > 0) return at;
    if (rest.front() == '\\') at += std::max<std::size_t>(newline_length(rest.substr(1)), 1);
  }
  return text.size();
}

std::size_t comment_length(std::string_view text, Syntax syntax) {
  if (text.starts_with(syntax == Syntax::Python ? "#" : "//"))
    return up_to(text, text.find_first_of("\r\n"));
  if (syntax == Syntax::Python || !text.starts_with("/*")) return 0;
  return up_to(text, up_to(text, text.find("*/", 2)) + 2);
}

/// Only those with `=` or `:` need to be whole, so that an assignment can be told from the rest.
std::size_t symbol_length(std::string_view text) {
  for (const std::string_view symbol : {"<<=", ">>=", "**=", "//=", "::"}) {
    if (text.starts_with(symbol)) return symbol.size();
  }
  const bool takes_equals = std::string_view("=!<>+-*/%&|^@:").find(text.front()) != npos;
  return takes_equals && text.substr(1).starts_with('=') ? 2 : 1;
}

Token first_token(std::string_view text, Syntax syntax) {
  const auto first = [&](Kind kind, std::size_t length) {
    return Token{kind, text.substr(0, length)};
  };
  if (const std::size_t length = newline_length(text)) return first(Kind::Newline, length);
  if (const std::size_t length = comment_length(text, syntax)) return first(Kind::Comment, length);
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return first(Kind::Number, number_length(text, syntax));
  }
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_character));
  const std::string_view rest = text.substr(word.size());
  if ((rest.starts_with('"') || rest.starts_with('\'')) && is_string_prefix(word, syntax)) {
    const bool is_raw = syntax == Syntax::Cpp && word.ends_with('R');
    return first(Kind::String,
                 word.size() + (is_raw ? raw_string_length(rest) : string_length(rest, syntax)));
  }
  return word.empty() ? first(Kind::Symbol, symbol_length(text)) : Token{Kind::Name, word};
}

}  // namespace

int Token::nesting() const {
  if (text == "(" || text == "[" || text == "{") return 1;
  return text == ")" || text == "]" || text == "}" ? -1 : 0;
}

std::string_view Token::opening() const {
  const std::size_t quote = text.find_first_of("\"'");
  return text.substr(0, quote + quotes_at_start(text.substr(quote)).size());
}

std::string_view Token::body() const {
  return text.substr(opening().size(), text.size() - opening().size() - closing().size());
}

std::string_view Token::closing() const {
  const std::string_view quotes = opening().substr(opening().find_first_of("\"'"));
  return text.substr(opening().size()).ends_with(quotes) ? quotes : "";
}

std::vector<Token> tokenize(std::string_view text, Syntax syntax) {
  std::vector<Token> tokens;
  while (!(text = text.substr(up_to(text, text.find_first_not_of(" \t\f\v")))).empty()) {
    if (const std::size_t joined = text[0] == '\\' ? newline_length(text.substr(1)) : 0) {
      text.remove_prefix(1 + joined);
    } else {
      text.remove_prefix(tokens.emplace_back(first_token(text, syntax)).text.size());
    }
  }
  return tokens;
}

std::vector<Token> without_comments(std::vector<Token> tokens) {
  std::erase_if(tokens, [](const Token& token) { return token.kind == Kind::Comment; });
  return tokens;
}

std::string_view text_of(Tokens tokens) {
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

std::vector<Tokens> split_outside_brackets(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth = std::max(depth + tokens[i].nesting(), 0);
    if (depth > 0 || tokens[i] != separator) continue;
    pieces.push_back(tokens.subspan(start, i - start));
    start = i + 1;
  }
  pieces.push_back(tokens.subspan(start));
  return pieces;
}

bool is_bracketed(Tokens tokens) {
  int depth = 0;
  const auto closer = std::ranges::find_if(
      tokens, [&](const Token& token) { return (depth += token.nesting()) <= 0; });
  return tokens.size() > 1 && tokens.front().nesting() > 0 && closer == tokens.end() - 1;
}

}  // namespace kettle
