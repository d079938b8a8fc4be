#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "driver/report/pages/time_axis.h"
#include "driver/report/svg.h"

namespace kettle {

/// For each run of a league, its score or one case's time.
using Trend = std::vector<std::optional<Score>>;

/// What the chart of scores and each case's have in common. The arguments must outlive it.
class TrendPlot {
 public:
  struct Size {
    double width = 0;
    double height = 0;
    /// Left free above the highest time, and below the lowest.
    double top = 0;
    double bottom = 0;
    /// Labels on each axis.
    int ticks = 0;
  };

  /// At least one run has a time.
  TrendPlot(const std::vector<LeagueRun>& runs, const TimeAxis& axis, const Trend& trend,
            Size size);

  /// Where the plot starts, to the right of its labels.
  static constexpr double left = 70;

  double x(std::size_t run) const { return x_at(axis_.share(run)); }
  double y(double seconds) const { return y_(seconds); }

  /// The grid, `marks`, and over them a step line through each run that was the best so far.
  std::string draw(const std::string& marks) const;

 private:
  double x_at(double share) const;
  std::string grid() const;
  std::string step_line() const;

  const std::vector<LeagueRun>& runs_;
  const TimeAxis& axis_;
  const Trend& trend_;
  Size size_;
  svg::Scale y_;
};

/// From SVG path data.
std::string path_of(std::string_view steps, const char* style);

}  // namespace kettle
