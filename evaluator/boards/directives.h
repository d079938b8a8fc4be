#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kettle {

/// What a submission's `#!POPCORN` or `//!POPCORN` lines ask for.
struct Directives {
  std::optional<std::string> board;
  /// Where the board was named, counting from 1.
  int board_line = 0;
  std::vector<std::string> gpus;
  int gpus_line = 0;
};

/// A directive line's words, the marker first. Empty for any other line.
std::vector<std::string_view> directive_words(std::string_view line);

/// Reads directives as popcorn-cli does when it picks a board: from the whole file, with the last
/// of a kind winning and malformed ones ignored.
Directives read_directives(std::string_view source);

}  // namespace kettle
