#include "boards/directives.h"

#include "support/text.h"

namespace kettle {

std::vector<std::string_view> directive_words(std::string_view line) {
  if (!line.starts_with("#!POPCORN") && !line.starts_with("//!POPCORN")) return {};
  auto words = split_words(line);
  if (words[0] != "#!POPCORN" && words[0] != "//!POPCORN") words.clear();
  return words;
}

Directives read_directives(std::string_view source) {
  Directives directives;
  int line_number = 0;
  for (const std::string_view line : split_lines(without_bom(source))) {
    ++line_number;
    const auto words = directive_words(line);
    if (words.size() < 2) continue;

    const std::string keyword = lower_case(words[1]);
    if (keyword == "gpu" || keyword == "gpus") {
      directives.gpus = {words.begin() + 2, words.end()};
      directives.gpus_line = line_number;
    } else if (keyword == "leaderboard" && words.size() > 2) {
      directives.board = words[2];
      directives.board_line = line_number;
    }
  }
  return directives;
}

}  // namespace kettle
