#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

namespace kettle {

class Timer {
 public:
  virtual ~Timer() = default;

  virtual void synchronize() = 0;

  /// Queues a cache flush and, without waiting for it, the start of the measurement. The flush
  /// hides the submission's host time for as long as it lasts, as it does on the board.
  virtual void flush_and_start(std::int64_t flush_bytes) = 0;

  /// Ends the measurement, waits for the device and returns nanoseconds.
  virtual double stop() = 0;

  virtual double wall_seconds() {
    return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  virtual void rest(double seconds) { std::this_thread::sleep_for(Seconds(seconds)); }

 private:
  using Seconds = std::chrono::duration<double>;
};

}  // namespace kettle
