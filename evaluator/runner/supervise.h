#pragma once

#include <optional>
#include <string>

#include "process/child.h"
#include "result/observer.h"
#include "spec/job.h"

namespace kettle {

struct Supervised {
  PhaseResult result;
  /// If set, the result is void: the submission set this variable too late for a warm worker.
  std::optional<std::string> needs_cold_start;
};

/// Follows a worker that has been sent `job` to its end, whatever that is, and ends it.
///
/// CUDA takes a while to clean up after a process. With `may_leave_early`, a worker that has
/// finished and started no process of its own is left to its keeper instead.
Supervised supervise(Child& worker, const Job& job, double timeout_seconds, bool may_leave_early,
                     Observer& observer);

/// The outcome of a program that ended without a verdict. `place` is as in "in the test phase".
Outcome unfinished(const Ending& ending, const std::string& place, double timeout_seconds);

/// What KernelBot records as the exit code of a program that ended so.
int recorded_exit_code(const Ending& ending);

}  // namespace kettle
