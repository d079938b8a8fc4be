#pragma once

#include <optional>
#include <string>

#include "driver/workers/follow.h"
#include "driver/workers/workers.h"

namespace kettle {

/// A worker that has been sent a `TakeTurns` job: it tests its submission, and then stays.
/// Ctrl-C throws a `UserError` from any of these.
class TimingWorker {
 public:
  TimingWorker(Worker worker, std::vector<std::string> tests)
      : worker_(std::move(worker)), tests_(std::move(tests)) {}
  TimingWorker(TimingWorker&&) = default;
  ~TimingWorker();

  /// Waits for its tests, up to the first that fails.
  void finish_tests(double timeout_seconds);

  /// Nothing if it fails, now or before.
  std::optional<record::CaseEnded> take(const Turn& turn, double timeout_seconds);

  const Outcome& outcome() const { return outcome_; }

  /// A variable that the submission set too late for this warm worker, whose outcome is then void.
  const std::optional<std::string>& needs_cold_start() const { return needs_cold_start_; }

  const FileDigests& files_read() const { return files_read_; }

 private:
  std::optional<record::CaseEnded> finish_case(const std::string& line, double timeout_seconds);

  Worker worker_;
  std::vector<std::string> tests_;
  Outcome outcome_;
  FileDigests files_read_;
  std::optional<std::string> needs_cold_start_;
};

}  // namespace kettle
