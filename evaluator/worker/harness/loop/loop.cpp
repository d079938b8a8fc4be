#include "worker/harness/loop/loop.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "result/statistics.h"
#include "worker/harness/loop/sampler.h"

namespace kettle {
namespace {

constexpr double progress_interval_seconds = 0.2;

// Under a budget: what a warm-up gets of it, and the samples that a mean and its error need.
constexpr double warm_up_share = 0.25;
constexpr std::size_t fewest_samples = 2;

class Loop {
 public:
  Loop(const Job& job, Workload& workload, Timer& timer, const RecordSink& report)
      : job_(job), workload_(workload), timer_(timer), report_(report) {}

  void run_tests() {
    for (const std::string& line : job_.cases) {
      report_(record::CaseStarted{});
      if (&line == &job_.cases.front()) load();
      report_(test(line));
      workload_.drop_everything();
    }
  }

  void run_timed(const TimedProtocol& protocol) {
    load();
    report_(record::Activity{"warming up"});
    if (protocol.warms_up_every_case) {
      for (const std::string& line : job_.cases) warm_up(line, protocol);
    } else {
      warm_up(job_.warm_up_case.empty() ? job_.cases.front() : job_.warm_up_case, protocol);
    }

    for (const std::string& line : job_.cases) {
      report_(record::CaseStarted{});
      const record::CaseEnded ended =
          measure(line, {protocol.timed, protocol.recheck, protocol.seed_step}, budget());
      report_(ended);
      workload_.drop_everything();
      if (!ended.verdict.passed() && protocol.stop_at_failure) return;
    }
  }

 private:
  std::unique_ptr<Sampler> new_sampler() { return make_sampler(job_.dialect, workload_, timer_); }

  record::CaseEnded test(const std::string& line) {
    const std::unique_ptr<Sampler> sampler = new_sampler();
    return {.verdict = sampler->test(job_.arguments_of(line)), .spent = sampler->spent()};
  }

  void load() {
    report_(record::Activity{"loading the submission"});
    workload_.load_submission();
    report_(record::Activity{});
  }

  double budget() const {
    return job_.budget_seconds.value_or(std::numeric_limits<double>::infinity());
  }

  void warm_up(const std::string& line, const TimedProtocol& protocol) {
    const double limit = budget() * warm_up_share;
    if (protocol.spin_seconds > 0) {
      spin(job_.arguments_of(line), std::min(protocol.spin_seconds, limit));
    } else {
      measure(line, {protocol.warm_up}, limit);
    }
    workload_.drop_everything();
  }

  void spin(const Arguments& arguments, double seconds) {
    workload_.generate({&arguments, 1});
    const double start = timer_.wall_seconds();
    while (timer_.wall_seconds() - start < seconds) {
      workload_.call();
      workload_.drop_outputs();
      timer_.synchronize();
    }
  }

  /// The board rests after each timed pass. After the last, that would change nothing.
  void rest() {
    report_(record::Activity{"letting the card cool, as the board does"});
    timer_.rest(job_.dialect.rest_seconds);
    report_(record::Activity{});
  }

  record::CaseEnded measure(const std::string& line, const Pass& pass, double budget_seconds) {
    if (std::exchange(owes_rest_, false)) rest();
    const std::unique_ptr<Sampler> sampler = new_sampler();
    Checked checked = sampler->prepare(job_.arguments_of(line), pass);

    std::vector<double> samples;
    const double start = timer_.wall_seconds();
    double last_report = start;
    while (checked.verdict.passed() && std::ssize(samples) < pass.schedule.max_samples) {
      samples.push_back(sampler->sample());
      checked = sampler->recheck();

      const double now = timer_.wall_seconds();
      if (is_enough(samples, pass.schedule, now - start)) break;
      if (samples.size() >= fewest_samples && now - start > budget_seconds) break;
      if (now - last_report > progress_interval_seconds) {
        report_(record::Progress{static_cast<int>(samples.size())});
        last_report = now;
      }
    }
    if (!checked.verdict.passed()) return {checked.verdict, {}, checked.seed_step};
    owes_rest_ = job_.dialect.rest_seconds > 0;
    return {.samples_ns = std::move(samples), .bytes = sampler->footprint().total()};
  }

  bool is_enough(const std::vector<double>& samples, const Schedule& schedule, double wall) const {
    const StopRule& rule = job_.dialect.stop;
    if (std::ssize(samples) < rule.min_samples || wall < rule.min_wall_seconds) return false;
    const Statistics statistics = summarise(samples);
    return statistics.error / statistics.mean < rule.relative_error ||
           statistics.mean * statistics.runs > schedule.budget_seconds * 1e9 ||
           (rule.wall_seconds && wall > *rule.wall_seconds);
  }

  const Job& job_;
  Workload& workload_;
  Timer& timer_;
  const RecordSink& report_;
  bool owes_rest_ = false;
};

}  // namespace

void run_phase(const Job& job, Workload& workload, Timer& timer, const RecordSink& report) {
  Loop loop(job, workload, timer, report);
  if (is_timed(job.phase)) {
    loop.run_timed(job.dialect.protocol(job.phase));
  } else {
    loop.run_tests();
  }
}

}  // namespace kettle
