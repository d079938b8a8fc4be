#include "driver/report/pages/trend_plot.h"

#include <utility>

#include <fmt/core.h>

#include "result/time_format.h"

namespace kettle {
namespace {

constexpr double plot_padding = 10;

}  // namespace

TrendPlot::TrendPlot(const std::vector<LeagueRun>& runs, const TimeAxis& axis, const Trend& trend,
                     Size size)
    : runs_(runs),
      axis_(axis),
      trend_(trend),
      size_(size),
      y_{.first_pixel = size.height - size.bottom, .last_pixel = size.top} {
  for (const std::optional<Score>& time : trend) {
    if (!time) continue;
    // Runs of one file differ by 2%, so a closer view would show only noise.
    const double reach = 1 + std::clamp(time->error / time->value, 0.02, 0.5);
    y_.include(time->value * reach);
    y_.include(time->value / reach);
  }
}

double TrendPlot::x_at(double share) const {
  return std::lerp(left + plot_padding, size_.width - plot_padding, share);
}

std::string TrendPlot::grid() const {
  std::string picture;
  std::string last_label;
  for (int i = 0; i < size_.ticks; ++i) {
    const double share = i / (size_.ticks - 1.0);
    const double seconds = y_.low * std::pow(y_.high / y_.low, share);
    picture += svg::line(left, y(seconds), size_.width, y(seconds), "grid") +
               svg::text_at(left - 8, y(seconds) + 4, "end", format_time(1e9 * seconds), "dim");
    const std::string label = axis_.label(share);
    const bool is_cramped = size_.width < svg::width && i > 0 && i < size_.ticks - 1;
    if (is_cramped || std::exchange(last_label, label) == label) continue;
    const char* anchor = i == 0 ? "start" : i == size_.ticks - 1 ? "end" : "middle";
    picture += svg::text_at(x_at(share), size_.height - 6, anchor, label, "dim");
  }
  // More would hide the runs.
  constexpr std::size_t most_pauses = 60;
  std::string pauses;
  if (const std::vector<double> shares = axis_.pauses(); shares.size() <= most_pauses) {
    for (const double share : shares)
      pauses += fmt::format("M{:.1f} {:.0f}V{:.0f}", x_at(share), size_.top, y_.first_pixel);
  }
  return picture + path_of(pauses, "pauses");
}

std::string TrendPlot::step_line() const {
  std::string steps;
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const std::optional<Score>& time = trend_[i];
    if (!runs_[i].is_record || !time) continue;
    steps += steps.empty() ? fmt::format("M{:.1f} {:.1f}", x(i), y(time->value))
                           : fmt::format("H{:.1f}V{:.1f}", x(i), y(time->value));
  }
  return steps.empty() ? "" : path_of(fmt::format("{}H{}", steps, size_.width), "step");
}

std::string TrendPlot::draw(const std::string& marks) const {
  return svg::drawing(size_.width, size_.height, grid() + marks + step_line());
}

std::string path_of(std::string_view steps, const char* style) {
  return steps.empty() ? "" : fmt::format(R"(<path class="{}" d="{}"/>)", style, steps);
}

}  // namespace kettle
