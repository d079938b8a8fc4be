// Helion's boards check one captured call, and time a graph of many.

#include <algorithm>

#include "worker/harness/loop/sampler.h"

namespace kettle {
namespace {

constexpr int calls_in_estimate = 5;
constexpr std::int64_t repeats_without_estimate = 1000;

class GraphSampler final : public Sampler {
 public:
  using Sampler::Sampler;

  Verdict test(const Arguments& arguments) override {
    workload_.generate({&arguments, 1});
    workload_.copy_for_checker({});
    charge(&Spent::on_inputs);
    workload_.call_on_clones();  // Lets it compile, which cannot be done in a capture.
    timer_.synchronize();
    try {
      replay_call_ = graphs_.capture_call();
    } catch (const CaughtError& error) {
      return Verdict::failure(std::string(capture_failure) + error.what());
    }
    return replay_and_check(CheckMethod::Fastest);
  }

  Checked prepare(const Arguments& arguments, const Pass& pass) override {
    hides_launches_ = pass.hides_graph_launches;
    Checked checked;
    if (pass.checks_first) {
      checked = check_and_generate(arguments, pass);
    } else {
      workload_.generate({&arguments, 1});
      workload_.call();
      footprint_ = workload_.footprint();
    }
    if (checked.verdict.passed()) {
      graphs_.on_side_queue([&] { capture_for(pass.schedule.graph_seconds); });
    }
    return checked;
  }

  double sample() override {
    double nanoseconds = 0;
    graphs_.on_side_queue([&] {
      const double flushes = time(replay_flushes_);
      nanoseconds = time(replay_flushes_and_calls_) - flushes;
    });
    return std::max(0.0, nanoseconds / static_cast<double>(repeats_));
  }

  Checked recheck() override { return {}; }

 private:
  Checked check_and_generate(const Arguments& arguments, const Pass& pass) {
    Checked checked = {test(arguments)};
    Arguments current = arguments;
    const int rechecks = pass.recheck == Recheck::None ? 0 : rechecks_of_a_graph;
    for (int done = 0; done < rechecks && checked.verdict.passed(); ++done) {
      advance_seed(current, pass.seed_step);
      graphs_.refill(current);
      checked = {replay_and_check(CheckMethod::AsOnTheBoard), checked.seed_step + pass.seed_step};
    }
    if (!checked.verdict.passed()) return checked;

    footprint_ = workload_.footprint();
    workload_.generate({&current, 1});
    return checked;
  }

  Verdict replay_and_check(CheckMethod method) {
    replay_call_();
    timer_.synchronize();
    charge(&Spent::in_kernel);
    Verdict verdict = workload_.check(0, method);
    charge(&Spent::checking);
    return verdict;
  }

  double time(const Graphs::Work& work) {
    if (hides_launches_) graphs_.flush();
    timer_.flush_and_start(0);
    work();
    return timer_.stop();
  }

  /// Each output is freed at once, so the next call gets the same memory.
  Graphs::Work flushes_and_calls(std::int64_t count) {
    return [this, count] {
      for (std::int64_t i = 0; i < count; ++i) {
        graphs_.flush();
        workload_.call();
        workload_.drop_outputs();
      }
    };
  }

  void capture_for(double seconds) {
    flushes_and_calls(1)();
    const double estimate = time(flushes_and_calls(calls_in_estimate)) / calls_in_estimate;
    repeats_ = estimate > 0 ? static_cast<std::int64_t>(std::max(1.0, seconds * 1e9 / estimate))
                            : repeats_without_estimate;

    replay_flushes_and_calls_ = graphs_.capture(flushes_and_calls(repeats_));
    timer_.synchronize();
    replay_flushes_ = graphs_.capture([this] {
      for (std::int64_t i = 0; i < repeats_; ++i) graphs_.flush();
    });
    timer_.synchronize();
  }

  Graphs& graphs_ = workload_.graphs();
  Graphs::Work replay_call_;
  Graphs::Work replay_flushes_and_calls_;
  Graphs::Work replay_flushes_;
  std::int64_t repeats_ = 1;
  bool hides_launches_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_graph_sampler(const Dialect& dialect, Workload& workload,
                                            Timer& timer) {
  return std::make_unique<GraphSampler>(dialect, workload, timer);
}

}  // namespace kettle
