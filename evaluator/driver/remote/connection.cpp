#include "driver/remote/connection.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include <fmt/ranges.h>

#include "driver/remote/shared_login.h"
#include "process/interrupt.h"
#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr int pump_milliseconds = 10;
constexpr std::size_t last_lines = 3;
constexpr std::size_t longest_line = 300;
/// srun takes a moment to give its job up.
constexpr double terminate_seconds = 5;

struct PipeEnds {
  Fd reading;
  Fd writing;
};

PipeEnds open_pipe() {
  std::array<int, 2> ends = {};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace

Connection::Connection(const Machine& machine, const std::vector<std::string>& arguments)
    : command_name_(machine.command.front()) {
  const auto program = find_program(machine.command.front());
  if (!program) {
    throw UserError(ExitCode::NotRun, "cannot reach {}: there is no program {} here", machine.name,
                    machine.command.front());
  }
  Command command = {.arguments = {*program}};
  append(command.arguments, login_sharing_options(machine));
  command.arguments.insert(command.arguments.end(), machine.command.begin() + 1,
                           machine.command.end());
  append(command.arguments, arguments);

  PipeEnds in = open_pipe();
  PipeEnds out = open_pipe();
  PipeEnds err = open_pipe();
  pid_ = checked(fork(), "cannot start a process");
  if (pid_ == 0) {
    keep_only_descriptors(std::array{in.reading.get(), out.writing.get(), err.writing.get()});
    reset_signals();
    std::signal(SIGINT, SIG_IGN);
    command.exec();
  }
  in_ = PipeWriter(std::move(in.writing));
  out_ = PipeReader(std::move(out.reading));
  err_ = PipeReader(std::move(err.reading));
}

Connection::~Connection() {
  in_.close();
  wait(0);  // To wait longer would add a round trip to every command.
}

void Connection::pump() {
  std::array events = {in_.event(), out_.event(), err_.event()};
  poll(events.data(), events.size(), pump_milliseconds);
  in_.write_available();
  out_.read_available();
  err_.read_available();
  while (const auto line = err_.take_line()) complaints_.append(*line + '\n');
}

void Connection::add_noise(std::string_view line) {
  noise_.append(std::string(line.substr(0, longest_line)) + '\n');
}

std::string Connection::last_words() const {
  const CapturedOutput& words = trim(complaints_.tail()).empty() ? noise_ : complaints_;
  std::vector<std::string_view> lines;
  for (const std::string_view line : split_lines(words.tail())) {
    if (!trim(line).empty()) lines.push_back(trim(line).substr(0, longest_line));
  }
  return fmt::format("{}",
                     fmt::join(std::span(lines).last(std::min(lines.size(), last_lines)), " / "));
}

std::string Connection::account_of(const ExitStatus& ending) const {
  const std::string words = last_words();
  return fmt::format("{} {}{}", command_name_, ending.describe(),
                     words.empty() ? "" : ": " + words);
}

bool Connection::wait(double seconds) {
  for (const Deadline deadline(seconds); !status_; pump()) {
    if (int status = 0; waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
    if (deadline.has_passed()) break;
  }
  return status_.has_value();
}

ExitStatus Connection::finish(double seconds) {
  in_.close();
  if (!wait(seconds)) kill(pid_, SIGTERM);
  if (!wait(terminate_seconds)) kill(pid_, SIGKILL);
  wait(terminate_seconds);
  const int status = status_.value_or(SIGKILL);
  if (WIFSIGNALED(status)) return {ExitStatus::Kind::Signalled, -WTERMSIG(status)};
  return {ExitStatus::Kind::Exited, WEXITSTATUS(status)};
}

}  // namespace kettle
