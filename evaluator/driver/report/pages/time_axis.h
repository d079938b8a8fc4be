#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "driver/report/pages/league_runs.h"

namespace kettle {

/// Places runs by their time. They come in bursts, so a pause counts for an hour at the most.
class TimeAxis {
 public:
  /// Oldest first, and at least one.
  explicit TimeAxis(const std::vector<LeagueRun>& runs);

  /// How far along the run with this index is, from 0 to 1.
  double share(std::size_t run) const;

  /// The time that far along, in UTC.
  std::string label(double share) const;

  /// The middle of each pause that was shortened.
  std::vector<double> pauses() const;

 private:
  /// In seconds, for each run: since 1970, and along the axis.
  std::vector<double> times_;
  std::vector<double> places_;
};

}  // namespace kettle
