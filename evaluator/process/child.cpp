#include "process/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "process/interrupt.h"
#include "process/keeper.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

/// A process stuck in a driver can outlast SIGKILL. Its keeper goes on waiting; Kettle does not.
constexpr double stop_seconds = 10;

/// Holds all that a pipe can, so that one read empties it.
constexpr std::size_t pipe_capacity = std::size_t{1} << 16;

std::pair<Fd, Fd> output_pipe() {
  std::array<int, 2> ends = {};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe");
  fcntl(ends[0], F_SETPIPE_SZ, pipe_capacity);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Fd(ends[0]), Fd(ends[1])};
}

/// `sigabbrev_np`, which came after glibc 2.28. The numbers are those of x86-64 and Arm.
const char* signal_name(int number) {
  constexpr std::array names = {"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                                "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                                "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                                "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  static_assert(SIGBUS == 7 && SIGSYS == names.size());
  return number <= SIGSYS ? names.at(number - 1) : "NAL";
}

}  // namespace

std::string ExitStatus::describe() const {
  if (code >= 0) return fmt::format("exited with code {}", code);
  return fmt::format("was killed by SIG{} ({})", signal_name(-code), strsignal(-code));
}

std::unique_ptr<Child> Child::spawn(const Command& command) {
  return fork([&]() -> int { command.exec(); });
}

std::unique_ptr<Child> Child::fork(const std::function<int()>& body) {
  std::array ends = {socket_pair(), socket_pair(), output_pipe(), output_pipe()};
  const pid_t keeper = checked(::fork(), "cannot start a process");
  if (keeper == 0) {
    const auto& [lifeline, channel, out, err] = ends;
    become_keeper({out.second.get(), err.second.get(), channel.second.get(), lifeline.second.get()},
                  body);
  }
  std::vector<Fd> ours;
  ours.reserve(ends.size());
  for (auto& pair : ends) ours.push_back(std::move(pair.first));
  auto child = std::make_unique<Child>(std::move(ours));
  child->keeper_ = keeper;
  return child;
}

Child::Child(std::vector<Fd> descriptors)
    : lifeline_(std::move(descriptors.at(0))),
      channel_(std::move(descriptors.at(1))),
      out_{std::move(descriptors.at(2)), {}},
      err_{std::move(descriptors.at(3)), {}} {}

Child::~Child() {
  stop();
}

std::array<int, 4> Child::descriptors() const {
  return {lifeline_.fd(), channel_.fd(), out_.pipe.get(), err_.pipe.get()};
}

std::optional<std::string> Child::read_line(const Deadline& deadline) {
  while (true) {
    if (auto line = channel_.take_line()) return line;
    if (wait_status_) {
      if (!channel_.read_available()) return std::nullopt;
    } else if (deadline.has_passed() || was_interrupted()) {
      return std::nullopt;
    } else {
      pump(deadline);
    }
  }
}

ExitStatus Child::wait(const Deadline& deadline) {
  while (read_line(deadline)) {
  }
  const std::optional<int> status = wait_status_;
  stop();
  if (was_interrupted()) return {ExitStatus::Kind::Interrupted, -SIGINT};
  if (!status) return {ExitStatus::Kind::TimedOut, -SIGKILL};
  if (WIFSIGNALED(*status)) return {ExitStatus::Kind::Signalled, -WTERMSIG(*status)};
  return {ExitStatus::Kind::Exited, WEXITSTATUS(*status)};
}

void Child::stop() {
  if (lifeline_.is_open()) shutdown(lifeline_.fd(), SHUT_WR);
  const Deadline deadline(stop_seconds);
  while (!wait_status_ && !deadline.has_passed()) pump(deadline);
  if (keeper_ > 0 && wait_status_) waitpid(std::exchange(keeper_, -1), nullptr, 0);
}

void Child::release() {
  lifeline_ = Channel(Fd());
  keeper_ = -1;
  wait_status_ = 0;
}

bool Child::has_ended() const {
  pollfd status_sent = {lifeline_.fd(), POLLIN, 0};
  return wait_status_ || poll(&status_sent, 1, 0) > 0;
}

void Child::Output::read_available() {
  if (!pipe) return;
  std::array<char, pipe_capacity> buffer;
  const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
  if (count > 0) text.append({buffer.data(), static_cast<std::size_t>(count)});
  if (count == 0) pipe.close();
}

void Child::pump(const Deadline& deadline) {
  std::vector<pollfd> events;
  for (const int fd : descriptors()) events.push_back({fd, POLLIN, 0});
  if (poll(events.data(), events.size(), deadline.poll_milliseconds()) <= 0) return;

  // The status first: once it has come, the reads below see all that the child ever wrote.
  lifeline_.read_available();
  if (const auto status = lifeline_.take_line()) {
    wait_status_ = static_cast<int>(parse_integer(*status).value_or(SIGKILL));
  } else if (!lifeline_.is_open()) {
    wait_status_ = SIGKILL;  // The keeper was killed, which kills the child.
  }
  channel_.read_available();
  out_.read_available();
  err_.read_available();
}

std::string printed_by(const std::vector<std::string>& arguments) {
  const auto child = Child::spawn({.arguments = arguments});
  return child->wait(Deadline(30)).succeeded() ? std::string(trim(child->out().tail())) : "";
}

}  // namespace kettle
