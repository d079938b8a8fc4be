#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kettle {

struct Token {
  enum class Kind : std::uint8_t { Name, Number, String, Symbol, Comment, Newline };

  Kind kind = Kind::Symbol;
  /// A part of the text that was split.
  std::string_view text;

  bool operator==(std::string_view other) const { return text == other; }

  /// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
  int nesting() const;

  // Of a string: its prefix and opening quotes, what is between its quotes, and the closing ones.
  std::string_view opening() const;
  std::string_view body() const;
  /// Empty if it was left open.
  std::string_view closing() const;
};

using Tokens = std::span<const Token>;

enum class Syntax : std::uint8_t { Cpp, Python };

/// Splits any text, valid or not, in one pass. A string that is left open ends with its line,
/// unless it is of a kind that may have several. A newline after a backslash is white space.
std::vector<Token> tokenize(std::string_view text, Syntax syntax);

std::vector<Token> without_comments(std::vector<Token> tokens);

/// From the start of the first to the end of the last. There must be one.
std::string_view text_of(Tokens tokens);

/// Splits at each `separator` outside brackets, keeping empty pieces.
std::vector<Tokens> split_outside_brackets(Tokens tokens, std::string_view separator);

/// Whether it starts with a bracket that its last token closes.
bool is_bracketed(Tokens tokens);

}  // namespace kettle
