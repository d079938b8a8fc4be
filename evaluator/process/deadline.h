#pragma once

#include <algorithm>
#include <chrono>

namespace kettle {

/// Measures wall time since its construction.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

class Deadline {
 public:
  explicit Deadline(double seconds_from_now) : limit_(seconds_from_now) {}

  bool has_passed() const { return stopwatch_.seconds() >= limit_; }

  /// A timeout for `poll`, short enough that a signal which came just before it is soon seen.
  int poll_milliseconds() const {
    return static_cast<int>(std::clamp((limit_ - stopwatch_.seconds()) * 1e3, 1.0, 100.0));
  }

 private:
  Stopwatch stopwatch_;
  double limit_;
};

}  // namespace kettle
