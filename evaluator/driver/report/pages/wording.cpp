#include "driver/report/pages/wording.h"

#include "support/text.h"

namespace kettle {

std::string to_the_second(std::string_view time) {
  return replace_all(time.substr(0, std::string_view("2026-12-29T10:27:52").size()), "T", " ");
}

std::string league_title(const League& league) {
  std::string board = league.board.empty() ? "No board" : league.board;
  if (league.device_kind.empty()) return board;
  return board + " on " + (league.device_kind == "cpu" ? "the CPU" : league.device_kind);
}

std::string some_cases(const std::vector<std::string>& lines, std::size_t most) {
  std::string text = counted(std::ssize(lines), "timed case");
  for (std::size_t i = 0; i < lines.size() && i < most; ++i)
    text += (i == 0 ? ": " : " | ") + shortened(lines[i], 200);
  return lines.size() > most ? text + " | …" : text;
}

}  // namespace kettle
