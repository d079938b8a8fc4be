#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kettle {

struct Line {
  /// Counting from 1.
  int number = 0;
  std::string text;
  /// The same, with comments blanked out.
  std::string code;
};

/// A Python file's triple-quoted strings usually hold C++, so C++'s comments count inside those.
std::vector<Line> numbered_lines(std::string_view source, bool is_python);

/// The run of letters, digits and underscores that holds `position`.
std::string_view word_at(std::string_view text, std::size_t position);

}  // namespace kettle
