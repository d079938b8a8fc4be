#include "runner/supervise.h"

#include <algorithm>
#include <csignal>

#include "result/flat_result.h"
#include "result/record.h"

namespace kettle {
namespace {

/// Builds a phase's result from its records.
class Transcript {
 public:
  Transcript(const Job& job, Observer& observer) : job_(job), observer_(observer) {
    result_.phase = job.phase;
  }

  bool is_over() const { return done_ || needs_cold_start_ || garbled_; }
  const std::optional<record::Done>& done() const { return done_; }

  void add(std::string_view line) {
    const auto record = decode_record(line);
    garbled_ = !record || !std::visit([this](const auto& fields) { return on(fields); }, *record);
    if (!is_over()) observer_.on_status(status());
  }

  /// `ending` matters only if the worker never said that it was done.
  Supervised finish(const Ending& ending, double timeout_seconds) {
    result_.outcome = outcome(ending, timeout_seconds);
    result_.run = {.exit_code = done_ ? exit_code() : recorded_exit_code(ending)};
    if (case_is_open_ || !result_.cases.empty()) {
      const bool logged = case_is_open_ && !(is_timed(job_.phase) && protocol().logs_case_at_end);
      result_.flat =
          flatten(result_, job_.cases.size(), logged ? std::optional(open_case()) : std::nullopt);
    }
    return {std::move(result_), needs_cold_start_};
  }

 private:
  // Each of these returns false for a record that cannot come at this point.

  static bool on(const record::Ready& /*ready*/) { return false; }

  bool on(const record::Activity& activity) {
    activity_ = activity.text;
    return true;
  }

  bool on(const record::CaseStarted& /*started*/) {
    if (case_is_open_ || result_.cases.size() >= job_.cases.size()) return false;
    case_is_open_ = true;
    activity_.clear();
    samples_ = 0;
    return true;
  }

  bool on(const record::Progress& progress) {
    samples_ = progress.samples;
    return true;
  }

  bool on(const record::CaseEnded& ended) {
    if (!std::exchange(case_is_open_, false)) return false;
    CaseResult result = {open_case(), ended.verdict, std::nullopt, ended.samples_ns};
    if (ended.samples_ns.size() > 1) result.statistics = summarise(ended.samples_ns);
    observer_.on_case(job_.phase, result);
    result_.cases.push_back(std::move(result));
    return true;
  }

  bool on(const record::NeedsColdStart& request) {
    needs_cold_start_ = request.variable;
    return true;
  }

  bool on(const record::Done& done) {
    const bool ran_all = result_.cases.size() == job_.cases.size() || has_failed_case();
    if (done.code == ExitCode::Pass && !ran_all) return false;
    done_ = done;
    return true;
  }

  const TimedProtocol& protocol() const { return job_.dialect.protocol(job_.phase); }
  const std::string& open_case() const { return job_.cases.at(result_.cases.size()); }

  bool has_failed_case() const {
    return std::ranges::any_of(result_.cases, [](const auto& c) { return !c.verdict.passed(); });
  }

  std::string status() const {
    std::string text = name_of(job_.phase);
    if (!activity_.empty()) {
      text += ": " + activity_;
    } else if (case_is_open_) {
      text += fmt::format(" [{}/{}] {}", result_.cases.size() + 1, job_.cases.size(), open_case());
    }
    return samples_ > 0 ? fmt::format("{} ({} samples)", text, samples_) : text;
  }

  std::string place() const {
    const std::string phase = fmt::format("in the {} phase", name_of(job_.phase));
    if (!activity_.empty()) return fmt::format("{}, while {}", phase, activity_);
    return case_is_open_ ? fmt::format("{}, on case '{}'", phase, open_case()) : phase;
  }

  Outcome outcome(const Ending& ending, double timeout_seconds) const {
    if (garbled_) return {ExitCode::Error, place() + ": the submission wrote to Kettle's channel"};
    if (!done_) return unfinished(ending, place(), timeout_seconds);
    if (done_->code == ExitCode::NotRun) return {done_->code, done_->message};
    if (done_->code != ExitCode::Pass) return {done_->code, place() + ": " + done_->message};
    return {has_failed_case() ? ExitCode::WrongResult : ExitCode::Pass, ""};
  }

  /// What the eval script would have exited with.
  int exit_code() const {
    const bool timed_and_wrong =
        is_timed(job_.phase) && result_.outcome.code == ExitCode::WrongResult;
    return timed_and_wrong ? protocol().failure_exit_code : static_cast<int>(result_.outcome.code);
  }

  const Job& job_;
  Observer& observer_;
  PhaseResult result_;
  std::string activity_;
  bool case_is_open_ = false;
  int samples_ = 0;
  std::optional<record::Done> done_;
  std::optional<std::string> needs_cold_start_;
  bool garbled_ = false;
};

}  // namespace

Supervised supervise(Child& worker, const Job& job, double timeout_seconds, bool may_leave_early,
                     Observer& observer) {
  const Stopwatch stopwatch;
  const Deadline deadline(timeout_seconds);
  Transcript transcript(job, observer);
  while (!transcript.is_over()) {
    const auto line = worker.read_line(deadline);
    if (!line) break;
    transcript.add(*line);
  }
  const double seconds = stopwatch.seconds();

  const auto& done = transcript.done();
  if (may_leave_early && done && done->code == ExitCode::Pass && !done->left_processes) {
    worker.release();
  }
  Supervised supervised = transcript.finish(worker.wait(Deadline(0)), timeout_seconds);
  if (auto& run = supervised.result.run) {
    run->seconds = seconds;
    run->out = worker.out().as_server_reports();
    run->err = worker.err().as_server_reports();
  }
  supervised.result.end = std::chrono::system_clock::now();
  return supervised;
}

Outcome unfinished(const Ending& ending, const std::string& place, double timeout_seconds) {
  switch (ending.kind) {
    case Ending::Kind::Interrupted: return {ExitCode::Interrupted, place + ": interrupted"};
    case Ending::Kind::TimedOut:
      return {ExitCode::Timeout, fmt::format("{}: timed out after {:g} s", place, timeout_seconds)};
    default:
      return {ExitCode::Error,
              fmt::format("{}: the submission's process {}{}", place, ending.describe(),
                          ending.code == -SIGKILL ? ", perhaps for running out of memory" : "")};
  }
}

int recorded_exit_code(const Ending& ending) {
  return ending.kind == Ending::Kind::TimedOut ? static_cast<int>(ExitCode::Timeout) : ending.code;
}

}  // namespace kettle
