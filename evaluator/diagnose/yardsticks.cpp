#include <algorithm>
#include <array>

#include <ATen/ops/empty.h>

#include "diagnose/probes.h"
#include "diagnose/rig.h"
#include "harness/torch_timer.h"
#include "process/deadline.h"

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
double time_queued(const Probing& probing, std::int64_t flush_bytes, const Work& work) {
  probing.timer.synchronize();
  stall(probing.device);
  probing.timer.flush_and_start(flush_bytes);
  work();
  return probing.timer.stop();
}

double measure_copy_speed(const Probing& probing, std::int64_t bytes) {
  const at::Tensor halves = at::empty({2, bytes}, at::device(probing.device).dtype(at::kByte));
  return static_cast<double>(halves.numel()) /
         median_of([&] { return time_queued(probing, 0, [&] { halves[0].copy_(halves[1]); }); });
}

/// Every input is read from memory after the flush. Of the output, as much as the cache holds may
/// not have been written back yet; the flush is taken to be at least twice the cache.
double least_bytes_moved(const Footprint& footprint) {
  return static_cast<double>(footprint.total() - std::min(footprint.written, own_flush_bytes / 2));
}

}  // namespace

void measure_yardsticks(const Probing& probing) {
  probing.report(record::Activity{"measuring the card"});
  Subject& subject = probing.subject;
  const std::int64_t flush_bytes = std::min(probing.job.dialect.flush.bytes, own_flush_bytes);
  probing.generate_timed_case();
  Yardsticks yardsticks = {.copy_bytes_per_ns = measure_copy_speed(probing, 2 * own_flush_bytes)};
  yardsticks.flush_ns = median_of(
      [&] { return time_queued(probing, 0, [&] { flush_cache(probing.device, flush_bytes); }); });

  subject.call();
  yardsticks.floor_ns = least_bytes_moved(subject.footprint()) / yardsticks.copy_bytes_per_ns;
  const auto time_call = [&] { return time_queued(probing, flush_bytes, [&] { subject.call(); }); };
  if (time_call() < longest_launch_bound_ns) {
    yardsticks.queued_ns = median_of(time_call);
    yardsticks.launch_ns = median_of([&] {
      probing.timer.synchronize();
      const Stopwatch stopwatch;
      subject.call();
      return stopwatch.seconds() * 1e9;
    });
  }
  probing.timer.synchronize();
  subject.drop_everything();
  probing.report(record::Measured{yardsticks});
}

}  // namespace kettle
