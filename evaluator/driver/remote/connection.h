#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "driver/remote/machines.h"
#include "driver/remote/pipe.h"
#include "process/child.h"

namespace kettle {

/// A program on another machine, by way of that machine's command.
///
/// Unlike a `Child`, the command keeps the user's terminal, where ssh may ask for a password. It
/// ignores Ctrl-C, so that the far side's last words can still arrive.
class Connection {
 public:
  /// `arguments` must be words that no shell changes. Throws a not-run `UserError` if the command
  /// is not found.
  Connection(const Machine& machine, const std::vector<std::string>& arguments);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  /// Closes the pipes, at which a Kettle leaves by itself.
  ~Connection();

  PipeWriter& in() { return in_; }
  PipeReader& out() { return out_; }

  /// Waits a moment for the pipes, and then moves whatever can be moved.
  void pump();

  /// Keeps a line of stdout that was not understood.
  void add_noise(std::string_view line);
  /// The command's last few lines of stderr or, if there were none, of noise.
  std::string last_words() const;

  /// Gives the command a moment to end by itself, and then ends it.
  ExitStatus finish(double seconds);
  /// "ssh exited with code 255", and its last words.
  std::string account_of(const ExitStatus& ending) const;

 private:
  bool wait(double seconds);

  std::string command_name_;
  PipeWriter in_;
  PipeReader out_;
  PipeReader err_;
  CapturedOutput complaints_;
  CapturedOutput noise_;
  pid_t pid_ = -1;
  std::optional<int> status_;
};

}  // namespace kettle
