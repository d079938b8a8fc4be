#pragma once

#include <cstdint>
#include <string>

#include "spec/phase.h"
#include "support/files.h"

namespace kettle {

/// How many samples one pass over a case may take.
struct Schedule {
  int max_samples = 0;
  /// Sampling stops once the samples add up to more than this.
  double budget_seconds = 0;
};

/// What ends sampling early, whatever the schedule.
struct StopRule {
  int min_samples = 0;
  /// The standard error of the mean, over the mean.
  double relative_error = 0;
  double wall_seconds = 0;
};

struct TimedProtocol {
  /// Run on the first case, without rechecks. Its verdict is thrown away.
  Schedule warm_up;
  Schedule timed;
  /// Whether each sample gets new inputs and has its output checked.
  bool recheck = false;
  int seed_step = 0;
  bool stop_at_failure = false;
  /// Whether the eval script logs a case's line only once the case has ended.
  bool logs_case_at_end = false;
  int failure_exit_code = 0;
};

/// The timing protocol of one of the boards' eval scripts.
struct Dialect {
  std::string name;
  /// The digest of the eval script that this describes.
  std::string script_digest;
  std::int64_t flush_bytes = 0;
  StopRule stop;
  TimedProtocol benchmark;
  TimedProtocol leaderboard;

  const TimedProtocol& protocol(Phase timed_phase) const {
    return timed_phase == Phase::Leaderboard ? leaderboard : benchmark;
  }
};

Dialect load_dialect(const fs::path& file);

}  // namespace kettle
