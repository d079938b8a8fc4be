#include "process/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <optional>
#include <string>

#include "process/channel.h"
#include "process/command.h"
#include "process/interrupt.h"
#include "support/files.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr int lifeline_fd = child_channel_fd + 1;

[[noreturn]] void run_child(const std::function<int()>& body) {
  close(lifeline_fd);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  reset_signals();
  try {
    _exit(body());
  } catch (const std::exception& error) {  // It must not unwind into the parent's code.
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
}

void kill_own_children() {
  const std::string self = std::to_string(getpid());
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const auto pid = parse_integer(entry->path().filename().native());
    const auto stat = pid ? try_read_file(entry->path() / "stat") : std::nullopt;
    if (!pid || !stat) continue;
    // "pid (name) state parent ...", where the name may hold any character.
    const auto fields = split_words(std::string_view(*stat).substr(stat->rfind(')') + 1));
    if (fields.size() > 1 && fields[1] == self) kill(static_cast<pid_t>(*pid), SIGKILL);
  }
}

/// Returns the child's wait status once it has ended, or nothing if it is to be ended.
std::optional<int> watch(pid_t child, const sigset_t& signals) {
  const Fd signal_events(signalfd(-1, &signals, 0));
  while (true) {
    std::array<pollfd, 2> events = {{{lifeline_fd, POLLIN, 0}, {signal_events.get(), POLLIN, 0}}};
    if (poll(events.data(), events.size(), -1) < 0) continue;

    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child) return status;
    }
    if (events[0].revents != 0) return std::nullopt;
    signalfd_siginfo signal = {};
    if (read(signal_events.get(), &signal, sizeof signal) < 0 || signal.ssi_signo != SIGCHLD) {
      return std::nullopt;
    }
  }
}

int kill_and_reap(pid_t child) {
  int status = 0;
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return status;
}

}  // namespace

void become_keeper(const KeeperDescriptors& descriptors, const std::function<int()>& body) {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  keep_only_descriptors(std::array{open("/dev/null", O_RDONLY), descriptors.out, descriptors.err,
                                   descriptors.channel, descriptors.lifeline});
  reset_signals();
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);

  const pid_t child = fork();
  if (child == 0) run_child(body);
  if (child < 0) {
    std::perror("cannot start a process");
    _exit(1);
  }
  prctl(PR_SET_NAME, "kettle-keeper");
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO, child_channel_fd}) close(fd);

  const std::optional<int> own_status = watch(child, signals);
  const int status = own_status ? *own_status : kill_and_reap(child);
  // Each process that dies hands its own children to this one, the subreaper.
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    kill_own_children();
    usleep(1000);
  }
  Channel(Fd(lifeline_fd)).send(std::to_string(status));
  _exit(0);
}

}  // namespace kettle
