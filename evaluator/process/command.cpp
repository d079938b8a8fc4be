#include "process/command.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "process/interrupt.h"
#include "support/error.h"

namespace kettle {
namespace {

/// `closefrom`, which came after glibc 2.28.
void close_from(int lowest) {
  constexpr long close_range_call = 436;  // The same on x86-64 and Arm, since Linux 5.9.
  if (syscall(close_range_call, lowest, ~0U, 0) == 0) return;
  std::vector<int> open_ones;
  std::error_code error;
  for (fs::directory_iterator entry("/proc/self/fd", error), end; entry != end;
       entry.increment(error)) {
    open_ones.push_back(std::stoi(entry->path().filename()));
  }
  for (const int fd : open_ones) {
    if (fd >= lowest) close(fd);
  }
}

}  // namespace

void Command::exec() const {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  adopt_environment(environment);
  const auto redirect = [](const fs::path& path, int flags, int target) {
    if (path.empty()) return true;
    const int file = open(path.c_str(), flags | O_CLOEXEC, 0666);
    return file >= 0 && dup2(file, target) >= 0;
  };
  if (redirect(input, O_RDONLY, STDIN_FILENO) &&
      redirect(output, O_WRONLY | O_CREAT | O_TRUNC, STDOUT_FILENO) &&
      (folder.empty() || chdir(folder.c_str()) == 0)) {
    execv(argv[0], argv.data());
  }
  std::perror(("cannot run " + arguments[0]).c_str());
  _exit(127);
}

void Command::start_detached(int descriptor, const fs::path& log) const {
  const pid_t go_between = checked(fork(), "cannot start a process");
  if (go_between != 0) {
    waitpid(go_between, nullptr, 0);
    return;
  }
  setsid();
  if (fork() != 0) _exit(0);
  const int log_file = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  keep_only_descriptors(std::array{open("/dev/null", O_RDONLY), log_file, log_file, descriptor});
  reset_signals();
  exec();
}

void keep_only_descriptors(std::span<const int> descriptors) {
  const int count = static_cast<int>(descriptors.size());
  // By way of higher numbers, since one descriptor may sit where another is to go.
  std::vector<int> copies;
  for (const int fd : descriptors) copies.push_back(fcntl(fd, F_DUPFD, count));
  for (int i = 0; i < count; ++i) dup2(copies[i], i);
  close_from(count);
}

}  // namespace kettle
