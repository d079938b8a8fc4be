#pragma once

#include <optional>
#include <string>

#include "driver/workers/follow.h"
#include "driver/workers/workers.h"

namespace kettle {

/// Why a timed file is out, with what it takes to look for the cause. A pass if it is not.
struct Failure {
  Outcome outcome;
  /// Empty unless it failed in a case.
  std::string case_line;
  Phase phase = Phase::Test;
  bool checker_raised = false;
  /// Of its worker, as KernelBot records it.
  int exit_code = 0;
};

/// A worker that has been sent a `TakeTurns` job: it tests its submission, and then stays.
/// Ctrl-C throws a `UserError` from any of these.
class TimingWorker {
 public:
  TimingWorker(Worker worker, std::vector<std::string> tests)
      : worker_(std::move(worker)), tests_(std::move(tests)) {}
  TimingWorker(TimingWorker&&) = default;
  ~TimingWorker();

  /// Waits for its tests, up to the first that fails, and until it is ready for turns.
  void finish_tests(double timeout_seconds);

  /// Nothing if it fails, now or before.
  std::optional<record::CaseEnded> take(const Turn& turn, double timeout_seconds);

  const Failure& failure() const { return failure_; }

  /// A variable that the submission set too late for this warm worker, whose outcome is then void.
  const std::optional<std::string>& needs_cold_start() const { return needs_cold_start_; }

  const FileDigests& files_read() const { return files_read_; }

 private:
  std::optional<record::CaseEnded> finish_case(const std::string& line, Phase phase,
                                               double timeout_seconds);

  Worker worker_;
  std::vector<std::string> tests_;
  Failure failure_;
  FileDigests files_read_;
  std::optional<std::string> needs_cold_start_;
};

}  // namespace kettle
