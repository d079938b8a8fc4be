#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "driver/evaluate/run_command.h"
#include "driver/workers/native_engine.h"

namespace kettle {

/// One submission on one board and device, and what has been found of it so far.
class SubmissionRun {
 public:
  /// Announces the plan, and sets workers starting for about `expected_jobs`.
  SubmissionRun(Plan plan, std::size_t expected_jobs, Observer& observer, Result& result);
  SubmissionRun(const SubmissionRun&) = delete;
  SubmissionRun& operator=(const SubmissionRun&) = delete;

  const Plan& plan() const { return plan_; }
  Observer& observer() { return observer_; }
  Result& result() { return result_; }

  /// Adds the request's phases to `phases`, up to the first that does not pass, whose outcome
  /// becomes the result's.
  void run_phases(std::vector<PhaseResult>& phases, std::optional<std::int64_t> seed);

  /// Probes need Kettle's own harness, whichever engine gives the verdict.
  bool can_probe() const { return plan_.board.runs_natively(); }
  NativeEngine& native();

  /// A hang under a probe should not cost a whole phase's timeout.
  double probe_timeout() const;

  /// Finds why they fail, or what is wrong with those that pass.
  ProbeResults probe_cases(std::vector<std::string> cases);

  /// Whether a fresh worker gets this case right in its first call.
  bool passes_alone(const std::string& case_line);

  /// Of the last timed case. Needs a GPU.
  void measure_time_breakdown();

  /// Adds the findings whose causes are new, and what went unchecked.
  void add(const ProbeResults& probed);
  /// Adds it with a replay command.
  void add(Finding finding);

  bool has_found(FindingCode code) const;

 private:
  /// `not-run` in place of an error that the board would not meet.
  void excuse(PhaseResult& failed);
  void excuse_timeout(PhaseResult& unfinished) const;

  Plan plan_;
  Observer& observer_;
  Result& result_;
  std::unique_ptr<Engine> official_;
  std::optional<NativeEngine> native_;
  double longest_phase_seconds_ = 0;
};

}  // namespace kettle
