#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "boards/dialect.h"
#include "process/deadline.h"
#include "result/measurements.h"
#include "worker/harness/loop/timer.h"
#include "worker/harness/loop/workload.h"

namespace kettle {

/// A verdict, and what had been added to the case's seed in the inputs that it is about.
struct Checked {
  Verdict verdict;
  std::int64_t seed_step = 0;
};

/// One pass over a timed case: a warm-up, or the one that counts.
struct Pass {
  Schedule schedule;
  Recheck recheck = Recheck::None;
  int seed_step = 0;
  /// Off where another process has checked this case's first call.
  bool checks_first = true;
  /// Launches each graph while a flush runs. In a short graph the host's jitter would show.
  bool hides_graph_launches = false;
};

/// Checks and times one case, by direct calls or through CUDA graphs as its dialect does.
/// Use it for one `test`, or for one `prepare` and then any number of samples.
class Sampler {
 public:
  Sampler(const Dialect& dialect, Workload& workload, Timer& timer)
      : dialect_(dialect), workload_(workload), timer_(timer) {}
  virtual ~Sampler() = default;

  virtual Verdict test(const Arguments& arguments) = 0;

  /// Makes the inputs, and does all the checking that comes before the first sample.
  virtual Checked prepare(const Arguments& arguments, const Pass& pass) = 0;

  /// The nanoseconds of one call.
  virtual double sample() = 0;

  /// Must follow each sample.
  virtual Checked recheck() = 0;

  /// Known once `prepare` has passed.
  const Footprint& footprint() const { return footprint_; }

  /// Known after `test`.
  const Spent& spent() const { return spent_; }

 protected:
  /// Puts the time since the last call down to that part.
  void charge(double Spent::* part) { spent_.*part += std::exchange(since_charge_, {}).seconds(); }

  const Dialect& dialect_;
  Workload& workload_;
  Timer& timer_;
  Footprint footprint_;

 private:
  Spent spent_;
  Stopwatch since_charge_;
};

std::unique_ptr<Sampler> make_sampler(const Dialect& dialect, Workload& workload, Timer& timer);
std::unique_ptr<Sampler> make_graph_sampler(const Dialect& dialect, Workload& workload,
                                            Timer& timer);

}  // namespace kettle
