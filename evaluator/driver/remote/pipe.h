#pragma once

#include <poll.h>

#include <optional>
#include <string>
#include <string_view>

#include "process/deadline.h"
#include "support/fd.h"

// The two halves of a connection. Neither ever blocks, so one process can attend to several.

namespace kettle {

class PipeReader {
 public:
  /// One that is closed.
  PipeReader() = default;
  explicit PipeReader(Fd pipe);

  pollfd event() const { return {pipe_.get(), POLLIN, 0}; }
  bool is_open() const { return static_cast<bool>(pipe_); }
  double silent_seconds() const { return since_last_byte_.seconds(); }
  void restart_silence() { since_last_byte_ = {}; }

  /// Closes the pipe at its end, and where a line is longer than any message.
  void read_available();

  /// The next whole line among those read. Once the pipe is closed, whatever is left.
  std::optional<std::string> take_line();

 private:
  Fd pipe_;
  std::string unread_;
  /// So much of `unread_` holds no newline.
  std::size_t searched_ = 0;
  Stopwatch since_last_byte_;
};

class PipeWriter {
 public:
  /// One that is closed.
  PipeWriter() = default;
  explicit PipeWriter(Fd pipe);

  /// One that `poll` ignores if there is nothing to write.
  pollfd event() const { return {has_unsent() ? pipe_.get() : -1, POLLOUT, 0}; }
  bool has_unsent() const { return pipe_ && sent_ < queued_.size(); }

  /// Writes what fits now, and keeps the rest for `write_available`.
  void write(std::string_view bytes);
  /// Closes the pipe if its reader has gone. False if nothing could be written.
  bool write_available();

  void close() { pipe_.close(); }

 private:
  Fd pipe_;
  std::string queued_;
  std::size_t sent_ = 0;
};

}  // namespace kettle
