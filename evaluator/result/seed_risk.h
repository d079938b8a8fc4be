#pragma once

#include <cstdint>
#include <vector>

#include "result/measurements.h"

namespace kettle {

/// The upper end of the 95% Wilson interval for a proportion.
double rate_bound(std::int64_t failed, std::int64_t tried);

/// What many secret seeds say of an upload's chance to fail the board's secret run.
struct SeedRisk {
  struct Case {
    SeedTally tally;
    /// How many inputs of this case one secret run checks.
    int draws = 1;
  };

  std::vector<Case> cases;
  /// Replays the worst seed.
  std::string replay;
  /// Whether the search left out some case, whose risk then has no bound.
  bool is_partial = false;

  std::int64_t tried() const;
  std::int64_t failed() const;

  /// The case whose failures add most to the risk, or with none the one nearest its tolerance.
  const SeedTally& worst() const;

  /// The chance that any of a secret run's draws fails, at the rates that were seen.
  double per_upload() const;
  /// The same, with every case at its `rate_bound`.
  double per_upload_bound() const;
};

}  // namespace kettle
