#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "process/deadline.h"
#include "support/fd.h"

namespace kettle {

/// Lines of text over a Unix socket. A line may carry open descriptors with it.
class Channel {
 public:
  explicit Channel(Fd socket) : socket_(std::move(socket)) {}

  /// Sends `line` and a newline. False if the other end has gone.
  bool send(std::string_view line, std::span<const int> descriptors = {});

  /// Waits for a line. Nothing if the other end closes, the deadline passes or on Ctrl-C.
  std::optional<std::string> receive(const Deadline& deadline);

  /// Reads what has arrived, without waiting, and closes the channel at its end.
  /// True if there was anything.
  bool read_available();

  /// The next complete line among those already read.
  std::optional<std::string> take_line();

  /// The descriptors that came with the lines read so far.
  std::vector<Fd> take_descriptors() { return std::exchange(descriptors_, {}); }

  bool is_open() const { return static_cast<bool>(socket_); }
  int fd() const { return socket_.get(); }

 private:
  Fd socket_;
  std::string unread_;
  std::vector<Fd> descriptors_;
};

/// Both ends of a new Unix socket, closed on exec.
std::pair<Fd, Fd> socket_pair();

}  // namespace kettle
