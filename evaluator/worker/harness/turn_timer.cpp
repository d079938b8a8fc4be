#include "worker/harness/turn_timer.h"

#include <algorithm>

#include <ATen/DeviceAccelerator.h>

namespace kettle {
namespace {

/// A sample can take far longer than the time that it reports: it may be of many calls.
constexpr double longest_turn_seconds = 0.01;
constexpr double graph_seconds = 0.002;

/// A graph's sample can be zero, and ratios are worked out from logarithms.
constexpr double least_sample_ns = 1;

}  // namespace

Verdict TurnTimer::prepare(const std::string& case_line) {
  auto& [workload, sampler] = cases_[case_line];
  workload = make_workload_();
  sampler = make_sampler(job_.dialect, *workload, timer_);
  const Checked checked =
      sampler->prepare(job_.arguments_of(case_line), {{.graph_seconds = graph_seconds}});
  workload->drop_outputs();
  workload->drop_checkers_copy();
  if (job_.on_gpu) at::accelerator::emptyCache();  // Other workers need the room.
  return checked.verdict;
}

record::CaseEnded TurnTimer::take(const Turn& turn) {
  record::CaseEnded ended;
  if (!cases_.contains(turn.case_line)) {
    if (Verdict verdict = prepare(turn.case_line); !verdict.passed()) return {std::move(verdict)};
  }
  const auto& [workload, sampler] = cases_.at(turn.case_line);
  ended.bytes = sampler->footprint().total();
  workload->resume();

  // The first sample pays for switching to this process, and is thrown away.
  sampler->sample();
  sampler->recheck();
  const double start = timer_.wall_seconds();
  do {
    ended.samples_ns.push_back(std::max(least_sample_ns, sampler->sample()));
    sampler->recheck();
  } while (std::ssize(ended.samples_ns) < turn.samples &&
           timer_.wall_seconds() - start < longest_turn_seconds);
  return ended;
}

}  // namespace kettle
