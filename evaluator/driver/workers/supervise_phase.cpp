#include <algorithm>

#include "driver/workers/supervise.h"
#include "result/flat_result.h"

namespace kettle {
namespace {

/// Builds a phase's result from its records.
class PhaseLog {
 public:
  PhaseLog(const Job& job, Observer& observer) : job_(job), observer_(observer) {
    result_.phase = job.phase;
  }

  bool add(const Record& record) {
    const bool is_in_order = std::visit([this](const auto& fields) { return on(fields); }, record);
    observer_.on_status(status());
    return is_in_order;
  }

  PhaseResult finish(const JobEnd& end, double timeout_seconds) {
    result_.outcome = end.outcome(place(), timeout_seconds);
    if (result_.outcome.passed() && has_failed_case()) result_.outcome.code = ExitCode::WrongResult;
    result_.run = {.exit_code = end.done ? exit_code() : recorded_exit_code(end.ending),
                   .seconds = end.seconds};
    if (!is_timed(job_.phase)) result_.spent = spent_;
    if (is_timed(job_.phase) && protocol().only_last_case) {
      result_.flat = flatten_last_case(result_);
    } else if (case_is_open_ || !result_.cases.empty()) {
      const bool logged = case_is_open_ && !(is_timed(job_.phase) && protocol().logs_case_at_end);
      result_.flat =
          flatten(result_, job_.cases.size(), logged ? std::optional(open_case()) : std::nullopt);
    }
    return std::move(result_);
  }

 private:
  // Each of these returns false for a record that cannot come at this point.

  template <typename OutOfPlace>
  static bool on(const OutOfPlace& /*record*/) {
    return false;
  }

  bool on(const record::Activity& activity) {
    activity_ = activity.text;
    return true;
  }

  bool on(const record::Compiling& compiling) {
    const double waited = compiler_.empty() ? 0 : since_compiler_.seconds();
    spent_.compiling += waited;
    if (activity_.empty()) compiled_in_case_ += waited;
    compiler_ = compiling.text;
    since_compiler_ = {};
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
    Spent spent = ended.spent;
    spent.in_kernel = std::max(0.0, spent.in_kernel - std::exchange(compiled_in_case_, 0));
    spent_ += spent;
    CaseResult result = {open_case(),      ended.verdict,   std::nullopt,
                         ended.samples_ns, ended.seed_step, ended.bytes};
    if (ended.samples_ns.size() > 1) result.statistics = summarise(ended.samples_ns);
    observer_.on_case(job_.phase, result);
    result_.cases.push_back(std::move(result));
    return true;
  }

  bool on(const record::Done& done) {
    result_.checker_raised = done.checker_raised;
    result_.cold_build_seconds = done.cold_build_seconds;
    const bool ran_all = result_.cases.size() == job_.cases.size() || has_failed_case();
    return ran_all || done.code != ExitCode::Pass;
  }

  const TimedProtocol& protocol() const { return job_.dialect.protocol(job_.phase); }
  const std::string& open_case() const { return job_.cases.at(result_.cases.size()); }

  bool has_failed_case() const {
    return std::ranges::any_of(result_.cases, [](const auto& c) { return !c.verdict.passed(); });
  }

  std::string status() const {
    std::string text = name_of(job_.phase);
    if (!compiler_.empty()) return text + ": " + compiler_;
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

  /// What it waits for, if that is a compiler.
  std::string compiler_;
  Stopwatch since_compiler_;
  double compiled_in_case_ = 0;
  Spent spent_;
};

}  // namespace

Supervised<PhaseResult> supervise_phase(Child& worker, const Job& job, const WaitLimits& limits,
                                        Observer& observer) {
  PhaseLog log(job, observer);
  const JobEnd end =
      follow(worker, limits, observer, [&](const Record& record) { return log.add(record); });
  PhaseResult result = log.finish(end, limits.timeout_seconds);
  if (result.run) {
    result.run->out = worker.out().as_server_reports();
    result.run->err = worker.err().as_server_reports();
  }
  result.end = std::chrono::system_clock::now();
  return {std::move(result), end.needs_cold_start, end.files_read};
}

}  // namespace kettle
