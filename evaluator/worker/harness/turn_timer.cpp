#include "worker/harness/turn_timer.h"

#include <algorithm>

#include "worker/harness/gpu_memory.h"

namespace kettle {
namespace {

/// A sample can take far longer than the time that it reports: it may be of many calls.
constexpr double longest_turn_seconds = 0.01;
constexpr double graph_seconds = 0.002;

/// Beside this, the cost of switching to a process is lost in the noise.
constexpr double long_sample_ns = 50e6;

/// A graph's sample can be zero, and ratios are worked out from logarithms.
constexpr double least_sample_ns = 1;

}  // namespace

record::CaseEnded TurnTimer::take(const Turn& turn) {
  if (turn.samples > 0) return sample(turn);
  sampler_.reset();
  workload_.drop_everything();
  record::CaseEnded ended;
  if (!turn.case_line.empty()) {
    ended.verdict = prepare(turn).verdict;
    ended.bytes = sampler_->footprint().total();
  }
  give_back_memory();
  return ended;
}

Checked TurnTimer::prepare(const Turn& turn) {
  Pass pass = {.schedule = {.graph_seconds = graph_seconds},
               .checks_first = turn.checks_first,
               .hides_graph_launches = true};
  // The benchmark phase's own rechecks, where it has any, would take most of the budget.
  if (turn.phase == Phase::Leaderboard) {
    pass.recheck = job_.dialect.leaderboard.recheck;
    pass.seed_step = job_.dialect.leaderboard.seed_step;
  }
  sampler_ = make_sampler(job_.dialect, workload_, timer_);
  const Checked checked = sampler_->prepare(job_.arguments_of(turn.case_line), pass);
  if (pass.recheck == Recheck::None) workload_.drop_checkers_copy();
  return checked;
}

record::CaseEnded TurnTimer::sample(const Turn& turn) {
  record::CaseEnded ended = {.bytes = sampler_->footprint().total()};
  const auto take_sample = [&] {
    last_sample_ns_ = std::max(least_sample_ns, sampler_->sample());
    ended.verdict = sampler_->recheck().verdict;
    workload_.drop_outputs();  // Or the next sample would wait for a second output's memory.
    return ended.verdict.passed();
  };
  // This one pays for switching to the process, and for memory, and is thrown away.
  if (last_sample_ns_ < long_sample_ns && !take_sample()) return ended;

  const double start = timer_.wall_seconds();
  do {
    if (!take_sample()) return ended;
    ended.samples_ns.push_back(last_sample_ns_);
  } while (std::ssize(ended.samples_ns) < turn.samples &&
           timer_.wall_seconds() - start < longest_turn_seconds);
  if (job_.on_gpu && reserved_gpu_bytes() > turn.room_bytes) give_back_memory();
  return ended;
}

void TurnTimer::give_back_memory() {
  workload_.drop_outputs();
  if (job_.on_gpu) release_spare_gpu_memory();
  last_sample_ns_ = 0;
}

}  // namespace kettle
