#pragma once

#include <functional>
#include <optional>
#include <string>

#include "process/child.h"
#include "protocol/record.h"
#include "result/observer.h"

namespace kettle {

struct WaitLimits {
  double timeout_seconds = 0;
  /// CUDA takes a while to clean up after a process. With this, a worker that has finished and
  /// started no process of its own is left to its keeper instead of being waited for.
  bool may_leave_early = false;
  /// Whether the timeout starts again at each record, and so ends only a job that is stuck.
  bool is_for_each_step = false;
};

/// How a worker's job ended.
struct JobEnd {
  std::optional<record::Done> done;
  /// If set, the job is void: the submission set this variable too late for a warm worker.
  std::optional<std::string> needs_cold_start;
  FileDigests files_read;
  /// Whether something came on the channel that was no record, or was out of order.
  bool garbled = false;
  /// Matters only if the worker never said that it was done.
  ExitStatus ending;
  double seconds = 0;

  bool is_over() const { return done || needs_cold_start || garbled; }

  /// Takes in a record if it is one that any job may send. Nothing stands for a line that was no
  /// record.
  void note(const std::optional<Record>& record);

  /// A pass if the job ran to its end. `place` is as in "in the test phase".
  Outcome outcome(const std::string& place, double timeout_seconds) const;
};

/// Follows a worker that has been sent its job to the end, whatever that is, and ends it.
/// `accept` gets each record, and returns false for one that cannot come at that point.
JobEnd follow(Child& worker, const WaitLimits& limits, Observer& observer,
              const std::function<bool(const Record&)>& accept);

/// The outcome of a program that ended without a verdict.
Outcome unfinished(const ExitStatus& ending, const std::string& place, double timeout_seconds);

/// What KernelBot records as the exit code of a program that ended so.
int recorded_exit_code(const ExitStatus& ending);

}  // namespace kettle
