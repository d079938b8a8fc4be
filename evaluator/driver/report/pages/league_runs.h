#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "driver/history/history.h"

namespace kettle {

struct LeagueRun : PastRun {
  bool may_be_best = false;
  /// Whether it may be the best, and beats every earlier run that may.
  bool is_record = false;
};

/// One section of the history's page.
struct LeagueRuns {
  League league;
  /// Oldest first, and never empty.
  std::vector<LeagueRun> runs;

  /// Null if none may be.
  const LeagueRun* best() const;

  /// The best and the latest, or the two latest if those are one run or there is no best.
  std::pair<const LeagueRun*, const LeagueRun*> first_diff() const;
};

/// Whether a logarithmic axis can show it. Only a damaged history has any other time.
inline bool is_drawable(const Score& score) {
  return score.value > 1e-30 && score.value < 1e30 && score.error >= 0 && score.error < 1e30;
}

/// Sorts runs, given newest first, into leagues, the one that ran last first. A run with no score
/// has no cases on record, so it joins the scored run before it on its board and device, or else
/// the first after it. Only the newest `limit` are kept, and the best of each league before those.
std::vector<LeagueRuns> group_by_league(const std::vector<PastRun>& runs,
                                        const std::set<std::int64_t>& may_be_best,
                                        std::int64_t limit);

}  // namespace kettle
