#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

namespace kettle {

class Timer {
 public:
  virtual ~Timer() = default;

  virtual void synchronize() = 0;

  /// Must come before each `start`. Made after a flush, they use up host time that it would hide.
  virtual void make_events() {}

  /// Does not wait. So the flush hides the submission's host time for as long as it lasts, as it
  /// does on the board.
  virtual void queue_flush(std::int64_t bytes) = 0;

  virtual void start() = 0;

  void flush_and_start(std::int64_t flush_bytes) {
    make_events();
    queue_flush(flush_bytes);
    start();
  }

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
