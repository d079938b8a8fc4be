#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "process/captured_output.h"
#include "process/channel.h"
#include "process/command.h"

namespace kettle {

/// How a child ended.
struct ExitStatus {
  enum class Kind : std::uint8_t { Exited, Signalled, TimedOut, Interrupted };

  Kind kind = Kind::Exited;
  /// The exit code, or minus the signal, as Python's `subprocess` reports it.
  int code = 0;

  bool succeeded() const { return kind == Kind::Exited && code == 0; }

  /// "exited with code 3", "was killed by SIGSEGV (Segmentation fault)".
  std::string describe() const;
};

/// A supervised process, with its output captured and a channel on its descriptor 3.
/// It and all its descendants end no later than this object: see `become_keeper`.
class Child {
 public:
  static std::unique_ptr<Child> spawn(const Command& command);

  /// Runs `body` in a copy of this process, which exits with the code that `body` returns.
  static std::unique_ptr<Child> fork(const std::function<int()>& body);

  /// Takes over a child from the `descriptors()` that another process sent.
  explicit Child(std::vector<Fd> descriptors);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  std::array<int, 4> descriptors() const;

  bool send(std::string_view line, std::span<const int> descriptors = {}) {
    return channel_.send(line, descriptors);
  }

  /// Waits for a line, and collects what was printed before it. Nothing once the child has ended,
  /// the deadline has passed or on Ctrl-C.
  std::optional<std::string> read_line(const Deadline& deadline);

  /// Waits for the child to end, and ends it at the deadline or on Ctrl-C.
  ExitStatus wait(const Deadline& deadline);

  /// Ends the child now, and waits until it has gone.
  void stop();

  /// Lets go without waiting. The keeper ends the child unless another process holds its
  /// descriptors. Reads nothing, since the output may be that process's by now.
  void release();

  bool has_ended() const;

  const CapturedOutput& out() const { return out_.text; }
  const CapturedOutput& err() const { return err_.text; }

 private:
  struct Output {
    Fd pipe;
    CapturedOutput text;

    void read_available();
  };

  /// Waits until something arrives, and reads it.
  void pump(const Deadline& deadline);

  Channel lifeline_;
  Channel channel_;
  Output out_;
  Output err_;
  /// Only where the keeper is this process's own child, and so needs reaping.
  pid_t keeper_ = -1;
  std::optional<int> wait_status_;
};

/// What a program prints when asked something quick, such as its version. Empty if it fails.
std::string printed_by(const std::vector<std::string>& arguments);

}  // namespace kettle
