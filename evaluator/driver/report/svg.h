#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

// The shapes that charts are made of. A style is a class of the page's style sheet.

namespace kettle::svg {

/// Of a chart that fills the page.
inline constexpr double width = 760;
inline constexpr double chart_margin = 40;
inline constexpr int tick_count = 5;

/// Maps a range of positive values onto pixels, logarithmically.
struct Scale {
  double low = HUGE_VAL;
  double high = 0;
  double first_pixel = chart_margin;
  double last_pixel = width - chart_margin;

  void include(double value) {
    low = std::min(low, value / 1.002);
    high = std::max(high, value * 1.002);
  }
  double share(double value) const {
    return std::clamp(std::log(value / low) / std::log(high / low), 0.0, 1.0);
  }
  double operator()(double value) const { return std::lerp(first_pixel, last_pixel, share(value)); }
  double tick(int index) const { return low * std::pow(high / low, index / (tick_count - 1.0)); }
};

/// Escapes `text`.
std::string text_at(double x, double y, const char* anchor, std::string_view text,
                    const char* style = "");
std::string line(double x1, double y1, double x2, double y2, std::string_view style);
std::string box(double x, double y, double across, double down, std::string_view style);
std::string dot(double x, double y, std::string_view style);

/// The element that holds them.
std::string drawing(double across, double down, std::string_view content);

}  // namespace kettle::svg
