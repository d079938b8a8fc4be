#include "driver/report/text_table.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

void add_table(Lines& lines, const std::vector<Row>& rows, const Console& console) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row[i]));
  }
  lines.emplace_back();
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line +=
          "  " + row[i] + std::string(i + 1 < row.size() ? widths[i] - width_of(row[i]) : 0, ' ');
    }
    line = printable(line.substr(0, line.find_last_not_of(' ') + 1));
    lines.push_back(&row == &rows.front() ? console.styled(Style::Bold, line) : line);
  }
}

void add_sentence(Lines& lines, std::string_view text) {
  lines.insert(lines.end(), {"", printable(text)});
}

std::string shortened(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return std::string(text);
  const auto continues_a_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80; };
  while (longest > 0 && continues_a_character(text[longest])) --longest;
  return std::string(text.substr(0, longest)) + "…";
}

std::string in_one_line(std::string_view error) {
  return shortened(error, std::min<std::size_t>(200, error.find('\n')));
}

std::string change_text(double ratio) {
  const double factor = std::max(ratio, 1 / ratio);
  const std::string amount = factor < 1.5 ? percent(factor - 1) : fmt::format("{:.2f}×", factor);
  return amount + (ratio < 1 ? " faster" : " slower");
}

}  // namespace kettle
