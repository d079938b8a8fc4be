#include "harness/loop.h"

#include <chrono>

#include "result/statistics.h"

namespace kettle {
namespace {

constexpr double progress_interval_seconds = 0.2;

class Loop {
 public:
  Loop(const Job& job, Subject& subject, Timer& timer, const RecordSink& report)
      : job_(job), subject_(subject), timer_(timer), report_(report) {}

  void run_tests() {
    for (std::size_t i = 0; i < job_.cases.size(); ++i) {
      report_(record::CaseStarted{});
      if (i == 0) load();
      report_(record::CaseEnded{test(arguments(i)), {}});
      subject_.drop_everything();
    }
  }

  void run_timed(const TimedProtocol& protocol) {
    load();
    report_(record::Activity{"warming up"});
    measure(arguments(0), {.timed = protocol.warm_up});
    subject_.drop_everything();

    for (std::size_t i = 0; i < job_.cases.size(); ++i) {
      report_(record::CaseStarted{});
      const record::CaseEnded ended = measure(arguments(i), protocol);
      report_(ended);
      subject_.drop_everything();
      if (!ended.verdict.passed() && protocol.stop_at_failure) return;
    }
  }

 private:
  Arguments arguments(std::size_t index) const {
    return case_arguments(job_.cases.at(index), job_.secret_seed);
  }

  void load() {
    report_(record::Activity{"loading the submission"});
    subject_.load_submission();
    report_(record::Activity{});
  }

  Verdict test(const Arguments& arguments) {
    subject_.generate(arguments);
    timer_.synchronize();
    subject_.clone_inputs(Subject::CloneFor::Submission);
    subject_.call();
    subject_.drop_submission_inputs();
    timer_.synchronize();
    return subject_.check(CheckMethod::Fastest);
  }

  record::CaseEnded measure(Arguments arguments, const TimedProtocol& protocol) {
    subject_.generate(arguments);
    subject_.clone_inputs(Subject::CloneFor::Checker);
    subject_.call();
    Verdict verdict = subject_.check(CheckMethod::Fastest);
    if (!verdict.passed()) return {std::move(verdict), {}};

    std::vector<double> samples;
    const double start = timer_.wall_seconds();
    double last_report = start;
    while (std::ssize(samples) < protocol.timed.max_samples) {
      if (protocol.recheck) {
        advance_seed(arguments, protocol.seed_step);
        subject_.generate(arguments);
        subject_.clone_inputs(Subject::CloneFor::Checker);
      }
      samples.push_back(sample());
      if (protocol.recheck) verdict = subject_.check(CheckMethod::AsOnTheBoard);
      if (!verdict.passed())
        return {std::move(verdict), {}, protocol.seed_step * std::ssize(samples)};
      subject_.drop_output();

      const double now = timer_.wall_seconds();
      if (is_enough(samples, protocol.timed, now - start)) break;
      if (now - last_report > progress_interval_seconds) {
        report_(record::Progress{static_cast<int>(samples.size())});
        last_report = now;
      }
    }
    return {.samples_ns = std::move(samples), .bytes = subject_.bytes()};
  }

  double sample() {
    timer_.synchronize();
    timer_.flush_and_start(job_.dialect.flush_bytes);
    subject_.call();
    return timer_.stop();
  }

  bool is_enough(const std::vector<double>& samples, const Schedule& schedule, double wall) const {
    const StopRule& rule = job_.dialect.stop;
    if (std::ssize(samples) < rule.min_samples) return false;
    const Statistics statistics = summarise(samples);
    return statistics.error / statistics.mean < rule.relative_error ||
           statistics.mean * statistics.runs > schedule.budget_seconds * 1e9 ||
           wall > rule.wall_seconds;
  }

  const Job& job_;
  Subject& subject_;
  Timer& timer_;
  const RecordSink& report_;
};

}  // namespace

double Timer::wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void run_phase(const Job& job, Subject& subject, Timer& timer, const RecordSink& report) {
  Loop loop(job, subject, timer, report);
  if (is_timed(job.phase)) {
    loop.run_timed(job.dialect.protocol(job.phase));
  } else {
    loop.run_tests();
  }
}

}  // namespace kettle
