#include "driver/remote/pipe.h"

#include <fcntl.h>

#include <array>
#include <cerrno>

namespace kettle {
namespace {

constexpr std::size_t max_line_bytes = std::size_t{1} << 30;

Fd without_blocking(Fd pipe) {
  fcntl(pipe.get(), F_SETFL, fcntl(pipe.get(), F_GETFL) | O_NONBLOCK);
  return pipe;
}

bool is_only_not_ready() {
  return errno == EAGAIN || errno == EINTR;
}

}  // namespace

PipeReader::PipeReader(Fd pipe) : pipe_(without_blocking(std::move(pipe))) {}

void PipeReader::read_available() {
  if (!pipe_) return;
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(pipe_.get(), buffer.data(), buffer.size());
  if (count > 0) {
    unread_.append(buffer.data(), count);
    restart_silence();
  }
  if (count == 0 || (count < 0 && !is_only_not_ready()) || searched_ > max_line_bytes)
    pipe_.close();
}

std::optional<std::string> PipeReader::take_line() {
  const std::size_t end = unread_.find('\n', searched_);
  if (end == std::string::npos && (pipe_ || unread_.empty())) {
    searched_ = unread_.size();
    return std::nullopt;
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, line.size() + 1);
  searched_ = 0;
  return line;
}

PipeWriter::PipeWriter(Fd pipe) : pipe_(without_blocking(std::move(pipe))) {}

void PipeWriter::write(std::string_view bytes) {
  if (!has_unsent()) {
    queued_.clear();
    sent_ = 0;
  }
  queued_ += bytes;
  write_available();
}

bool PipeWriter::write_available() {
  if (!has_unsent()) return false;
  const ssize_t count = ::write(pipe_.get(), &queued_[sent_], queued_.size() - sent_);
  if (count < 0 && !is_only_not_ready()) pipe_.close();
  if (count > 0) sent_ += count;
  return count > 0;
}

}  // namespace kettle
