#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "driver/remote/messages.h"
#include "driver/remote/pipe.h"

namespace kettle {

/// The Kettle at the other end of this process's stdin and stdout, which it takes over.
///
/// A thread listens while the work goes on. If the caller asks, hangs up or falls silent, the work
/// is stopped as by Ctrl-C.
class Caller {
 public:
  Caller();
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller();

  /// Waits for a `Call` or a `Delivery`. Nothing once there will be none.
  std::optional<ToMachine> receive();

  /// Returns once it is written, or the caller has gone.
  void send(std::string_view line);

  /// Between calls, the caller may be silent for much longer.
  void set_in_call(bool is_in_call) { is_in_call_ = is_in_call; }

  bool has_asked_to_stop() const { return has_asked_to_stop_; }

 private:
  void listen();
  void take_in(std::string_view line);
  void pulse();

  const double silence_limit_ = silence_limit_seconds();
  PipeReader reader_;
  std::mutex writing_;
  PipeWriter writer_;

  std::mutex receiving_;
  std::condition_variable arrived_;
  std::deque<ToMachine> inbox_;

  std::atomic<bool> is_in_call_ = false;
  std::atomic<bool> has_asked_to_stop_ = false;
  std::atomic<bool> has_gone_ = false;
  std::atomic<bool> is_ending_ = false;
  std::thread listener_;
};

}  // namespace kettle
