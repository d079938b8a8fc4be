#include "driver/remote/caller.h"

#include <fcntl.h>

#include <csignal>

#include "process/interrupt.h"

namespace kettle {
namespace {

/// `--watch` connects again if it has to.
constexpr double idle_limit_seconds = 300;
/// For work that does not stop when asked. The keepers then end its processes.
constexpr double stop_limit_seconds = 30;
constexpr int tick_milliseconds = 20;

/// So that nothing else in this process, or started by it, can reach the pipe.
Fd take_over(int standard, int replacement) {
  Fd own(checked(fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "cannot use the pipe"));
  dup2(replacement, standard);
  return own;
}

}  // namespace

Caller::Caller()
    : reader_(take_over(STDIN_FILENO, Fd(open("/dev/null", O_RDONLY | O_CLOEXEC)).get())),
      writer_(take_over(STDOUT_FILENO, STDERR_FILENO)),
      listener_(&Caller::listen, this) {}

Caller::~Caller() {
  is_ending_ = true;
  listener_.join();
}

std::optional<ToMachine> Caller::receive() {
  std::unique_lock lock(receiving_);
  while (inbox_.empty() && !was_interrupted())
    arrived_.wait_for(lock, std::chrono::milliseconds(tick_milliseconds));
  if (was_interrupted()) return std::nullopt;
  ToMachine message = std::move(inbox_.front());
  inbox_.pop_front();
  return message;
}

void Caller::send(std::string_view line) {
  const std::scoped_lock lock(writing_);
  writer_.write(line);
  while (writer_.has_unsent() && !has_gone_) {
    pollfd writable = writer_.event();
    poll(&writable, 1, tick_milliseconds);
    writer_.write_available();
  }
}

void Caller::pulse() {
  const std::unique_lock lock(writing_, std::try_to_lock);
  if (lock) writer_.write(encode(message::Pulse(), {}));
}

void Caller::take_in(std::string_view line) {
  std::optional<ToMachine> message = decode<ToMachine>(line);
  if (!message || std::holds_alternative<message::Pulse>(*message)) return;
  if (std::holds_alternative<message::Interrupt>(*message)) {
    has_asked_to_stop_ = true;
    kill(getpid(), SIGINT);
    return;
  }
  const std::scoped_lock lock(receiving_);
  inbox_.push_back(std::move(*message));
  arrived_.notify_one();
}

void Caller::listen() {
  try {
    for (Stopwatch since_pulse; reader_.is_open() && !is_ending_;) {
      if (reader_.silent_seconds() > (is_in_call_ ? silence_limit_ : idle_limit_seconds)) break;
      if (since_pulse.seconds() > silence_limit_ / pulses_in_a_silence) {
        pulse();
        since_pulse = {};
      }
      pollfd readable = reader_.event();
      poll(&readable, 1, tick_milliseconds);
      reader_.read_available();
      while (const auto line = reader_.take_line()) take_in(*line);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  has_gone_ = true;
  kill(getpid(), SIGINT);
  for (const Deadline deadline(stop_limit_seconds); !is_ending_; poll(nullptr, 0, 1)) {
    if (deadline.has_passed()) _exit(static_cast<int>(ExitCode::NotRun));
  }
}

}  // namespace kettle
