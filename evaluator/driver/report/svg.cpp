#include "driver/report/svg.h"

#include <fmt/core.h>

#include "driver/report/html_markup.h"

namespace kettle::svg {

using html::escaped;

std::string text_at(double x, double y, const char* anchor, std::string_view text,
                    const char* style) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" class="{}">{}</text>)", x, y,
                     anchor, style, escaped(text));
}

std::string line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" class="{}"/>)", x1,
                     y1, x2, y2, escaped(style));
}

std::string box(double x, double y, double across, double down, std::string_view style) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" class="{}"/>)",
                     x, y, across, down, style);
}

std::string dot(double x, double y, std::string_view style) {
  return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" class="{}"/>)", x, y, escaped(style));
}

std::string drawing(double across, double down, std::string_view content) {
  return fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\">{}</svg>\n", across, down, content);
}

}  // namespace kettle::svg
