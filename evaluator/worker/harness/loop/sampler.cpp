#include "worker/harness/loop/sampler.h"

#include <vector>

namespace kettle {
namespace {

class CallSampler final : public Sampler {
 public:
  using Sampler::Sampler;

  Verdict test(const Arguments& arguments) override {
    workload_.generate({&arguments, 1});
    if (const auto& parts = dialect_.clone.test_parts; !parts.empty()) {
      workload_.copy_for_checker(parts);
    }
    timer_.synchronize();
    charge(&Spent::on_inputs);
    try {
      workload_.call_on_clones();
    } catch (const CaughtError& error) {
      return Verdict::failure(error.what());
    }
    timer_.synchronize();
    charge(&Spent::in_kernel);
    Verdict verdict = workload_.check(0, CheckMethod::Fastest);
    charge(&Spent::checking);
    return verdict;
  }

  Checked prepare(const Arguments& arguments, const Pass& pass) override {
    pass_ = pass;
    batch_.assign(dialect_.batch.size_for(arguments), arguments);
    for (std::size_t i = 0; i < batch_.size(); ++i) advance_seed(batch_[i], step_of(i));
    generate();
    if (dialect_.times_without_autograd) workload_.disable_autograd();
    try {
      dialect_.clone.in_first_check ? workload_.call_on_clones() : workload_.call();
    } catch (const CaughtError& error) {
      return {Verdict::failure(std::string("Encountered ") + error.what()), step_of(0)};
    }
    footprint_ = workload_.footprint();
    if (!pass.checks_first) return {};
    return check_outputs(CheckMethod::Fastest, /*only_last_counts=*/false);
  }

  double sample() override {
    if (pass_.recheck == Recheck::NewInputs) {
      added_to_seeds_ += pass_.seed_step;
      for (Arguments& arguments : batch_) advance_seed(arguments, pass_.seed_step);
      generate();
    }
    timer_.synchronize();
    if (dialect_.outputs_freed == Dialect::Freed::BeforeSample) workload_.drop_outputs();
    const double nanoseconds =
        dialect_.clock == Dialect::Clock::Host ? time_by_host() : time_by_events();
    return nanoseconds / static_cast<double>(batch_.size());
  }

  Checked recheck() override {
    Checked checked;
    if (pass_.recheck != Recheck::None) {
      checked = check_outputs(CheckMethod::AsOnTheBoard, pass_.recheck == Recheck::LastOutput);
    }
    if (dialect_.outputs_freed == Dialect::Freed::AfterSample) workload_.drop_outputs();
    return checked;
  }

 private:
  std::int64_t step_of(std::size_t input) const {
    const Batch& batch = dialect_.batch;
    return added_to_seeds_ + batch.first_seed_step +
           (static_cast<std::int64_t>(input) * batch.seed_step);
  }

  void generate() {
    workload_.generate(batch_);
    if (pass_.checks_first || pass_.recheck != Recheck::None) {
      workload_.copy_for_checker(dialect_.clone.timed_parts);
    }
  }

  Checked check_outputs(CheckMethod method, bool only_last_counts) {
    Checked checked;
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      checked = {workload_.check(i, method), step_of(i)};
      if (!checked.verdict.passed() && !only_last_counts) break;
    }
    return checked;
  }

  double time_by_host() {
    const double start = timer_.wall_seconds();
    workload_.call();
    timer_.synchronize();
    return (timer_.wall_seconds() - start) * 1e9;
  }

  double time_by_events() {
    const Flush& flush = dialect_.flush;
    if (!flush.is_before_events) timer_.make_events();
    flush.function.empty() ? timer_.queue_flush(flush.bytes) : workload_.run_tasks_flush();
    if (flush.is_before_events) timer_.make_events();
    timer_.start();
    workload_.call();
    return timer_.stop();
  }

  Pass pass_;
  std::vector<Arguments> batch_;
  std::int64_t added_to_seeds_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> make_sampler(const Dialect& dialect, Workload& workload, Timer& timer) {
  if (dialect.clock == Dialect::Clock::Graph) return make_graph_sampler(dialect, workload, timer);
  return std::make_unique<CallSampler>(dialect, workload, timer);
}

}  // namespace kettle
