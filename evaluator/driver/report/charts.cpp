#include "driver/report/charts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "driver/report/svg.h"
#include "result/time_format.h"

namespace kettle {
namespace {

using namespace svg;

constexpr double row_height = 56;
constexpr double axis_height = 26;
constexpr int bin_count = 80;

/// The picture, over a grid whose labels are at the bottom.
template <typename Format>
std::string with_axis(const std::string& picture, const Scale& x, double height,
                      const Format& format) {
  std::string grid;
  for (int i = 0; i < tick_count; ++i) {
    const double at = x(x.tick(i));
    grid += line(at, 0, at, height, "grid") +
            text_at(at, height + 18, "middle", format(x.tick(i)), "dim");
  }
  return drawing(width, height + axis_height, grid + picture);
}

std::string time_text(double nanoseconds) {
  return format_time(nanoseconds);
}

std::string bytes_text(double bytes) {
  constexpr std::array units = {"B", "kB", "MB", "GB"};
  const int unit = std::clamp(static_cast<int>(std::log10(bytes) / 3), 0, 3);
  return fmt::format("{:.3g} {}", bytes / std::pow(1000, unit), units.at(unit));
}

std::string series(std::size_t index) {
  return fmt::format("s{}", index % 5);
}

}  // namespace

std::string distribution_chart(const std::vector<Distribution>& rows) {
  Scale x;
  for (Distribution row : rows) {
    // The slowest hundredth goes in the last bin, so that one outlier cannot flatten the rest.
    std::ranges::sort(row.samples_ns);
    x.include(row.samples_ns.front());
    x.include(row.samples_ns[(row.samples_ns.size() - 1) * 99 / 100]);
  }
  std::string picture;
  double floor = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    floor += row_height;
    std::array<int, bin_count> bins = {};
    for (const double sample : rows[i].samples_ns) {
      ++bins.at(std::min(static_cast<int>(x.share(sample) * bin_count), bin_count - 1));
    }
    const double step = (x.last_pixel - x.first_pixel) / bin_count;
    for (int bin = 0; bin < bin_count; ++bin) {
      const double height = 2 + ((row_height - 26) * bins.at(bin) / std::ranges::max(bins));
      if (bins.at(bin) > 0)
        picture += box(x.first_pixel + (bin * step), floor - height, step - 1, height, series(i));
    }
    picture += text_at(x.first_pixel + 4, floor - row_height + 18, "start",
                       fmt::format("{} ({} samples)", rows[i].label, rows[i].samples_ns.size()));
  }
  return with_axis(picture, x, floor, time_text);
}

std::string interval_chart(const std::vector<Interval>& rows, double threshold) {
  Scale x;
  const double above = 1 + threshold;
  for (const double value : {above * above, 1 / above / above}) x.include(value);
  for (const Interval& row : rows) {
    x.include(row.low);
    x.include(row.high);
  }
  const double height = 44 * static_cast<double>(rows.size());
  std::string picture = box(x(1 / above), 0, x(above) - x(1 / above), height, "band") +
                        line(x(1), 0, x(1), height, "one");
  double y = -12;
  for (const Interval& row : rows) {
    y += 44;
    picture += text_at(x.first_pixel + 4, y - 14, "start", row.label) +
               line(x(row.low), y, x(row.high), y, "interval " + row.outcome) +
               dot(x(row.value), y, row.outcome);
  }
  return with_axis(picture, x, height, [](double ratio) { return fmt::format("{:.3f}", ratio); });
}

std::string scaling_chart(std::vector<Curve> curves, std::optional<double> copy_bytes_per_ns) {
  constexpr double height = 260;
  Scale x = {.first_pixel = 2 * chart_margin};
  Scale y = {.first_pixel = height - 8, .last_pixel = 8};
  for (Curve& curve : curves) {
    std::ranges::sort(curve.points);
    for (const auto& [bytes, time] : curve.points) {
      x.include(bytes);
      y.include(time);
      if (copy_bytes_per_ns) y.include(bytes / *copy_bytes_per_ns);
    }
  }
  std::string picture;
  for (int i = 0; i < tick_count; ++i) {
    picture += line(x.first_pixel, y(y.tick(i)), x.last_pixel, y(y.tick(i)), "grid") +
               text_at(x.first_pixel - 8, y(y.tick(i)) + 4, "end", time_text(y.tick(i)), "dim");
  }
  double legend = 8;
  const auto add_legend = [&](std::string_view label, const std::string& style) {
    legend += 18;
    picture += line(x.first_pixel + 10, legend - 4, x.first_pixel + 30, legend - 4, style) +
               text_at(x.first_pixel + 36, legend, "start", label);
  };
  for (std::size_t i = 0; i < curves.size(); ++i) {
    std::pair<double, double> last = curves[i].points.front();
    for (const auto& [bytes, time] : curves[i].points) {
      picture += line(x(last.first), y(last.second), x(bytes), y(time), series(i)) +
                 dot(x(bytes), y(time), series(i));
      last = {bytes, time};
    }
    add_legend(curves[i].label, series(i));
  }
  if (copy_bytes_per_ns) {
    picture += line(x.first_pixel, y(x.low / *copy_bytes_per_ns), x.last_pixel,
                    y(x.high / *copy_bytes_per_ns), "one");
    add_legend("the floor: a copy on this card", "one");
  }
  return with_axis(picture, x, height, bytes_text);
}

}  // namespace kettle
