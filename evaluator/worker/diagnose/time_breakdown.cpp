#include <algorithm>
#include <array>

#include <ATen/ops/empty.h>

#include "process/deadline.h"
#include "worker/diagnose/guarded_call.h"
#include "worker/diagnose/probes.h"
#include "worker/harness/torch_timer.h"

namespace kettle {
namespace {

/// A stall lasts a few milliseconds, and so hides too little of a longer call to tell anything.
constexpr double longest_launch_bound_ns = 20e6;

template <typename Sample>
double median_of(const Sample& sample) {
  std::array<double, 9> samples = {};
  std::ranges::generate(samples, sample);
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

template <typename Work>
double time_queued(const ProbeContext& context, std::int64_t flush_bytes, const Work& work) {
  context.timer.synchronize();
  stall(context.device);
  context.timer.flush_and_start(flush_bytes);
  work();
  return context.timer.stop();
}

double measure_copy_speed(const ProbeContext& context, std::int64_t bytes) {
  const at::Tensor halves = at::empty({2, bytes}, at::device(context.device).dtype(at::kByte));
  return static_cast<double>(halves.numel()) /
         median_of([&] { return time_queued(context, 0, [&] { halves[0].copy_(halves[1]); }); });
}

/// Inputs are read from memory after the flush. Of the output, as much as the cache holds may
/// not have been written back yet; the flush is taken to be at least twice the cache.
double least_bytes_moved(const Footprint& footprint) {
  const std::int64_t cached = std::min(footprint.least_written, own_flush_bytes / 2);
  return static_cast<double>(footprint.least_read + footprint.least_written - cached);
}

}  // namespace

void measure_time_breakdown(const ProbeContext& context) {
  context.report(record::Activity{"measuring the card"});
  Workload& workload = context.workload;
  const std::int64_t flush_bytes = std::min(context.job.dialect.flush.bytes, own_flush_bytes);
  context.generate(context.job.timed_case);
  TimeBreakdown breakdown = {.copy_bytes_per_ns = measure_copy_speed(context, 2 * own_flush_bytes)};
  breakdown.flush_ns = median_of(
      [&] { return time_queued(context, 0, [&] { flush_cache(context.device, flush_bytes); }); });

  workload.call();
  breakdown.floor_ns = least_bytes_moved(workload.footprint()) / breakdown.copy_bytes_per_ns;
  const auto time_call = [&] {
    return time_queued(context, flush_bytes, [&] { workload.call(); });
  };
  if (time_call() < longest_launch_bound_ns) {
    breakdown.queued_ns = median_of(time_call);
    breakdown.launch_ns = median_of([&] {
      context.timer.synchronize();
      const Stopwatch stopwatch;
      workload.call();
      return stopwatch.seconds() * 1e9;
    });
  }
  context.timer.synchronize();
  workload.drop_everything();
  context.report(record::Measured{breakdown});
}

}  // namespace kettle
