#include "driver/report/html_markup.h"

#include <fmt/ranges.h>

#include "driver/report/console.h"

namespace kettle::html {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    safe += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return safe;
}

std::string row(const std::vector<std::string>& cells, const char* tag) {
  return fmt::format("<tr><{0}>{1}</{0}></tr>\n", tag,
                     fmt::join(cells, fmt::format("</{0}><{0}>", tag)));
}

std::string table(const std::vector<std::string>& heading, const std::string& rows) {
  return rows.empty() ? "" : fmt::format("<table>{}{}</table>\n", row(heading, "th"), rows);
}

std::string titled(std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("<h2>{}</h2>\n{}", title, body);
}

}  // namespace kettle::html
