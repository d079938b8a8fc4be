#include "process/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "process/interrupt.h"
#include "support/error.h"

namespace kettle {
namespace {

constexpr std::size_t max_descriptors = 8;

/// A longer line is cut here, so that a peer gone wrong cannot exhaust memory.
constexpr std::size_t max_line_bytes = std::size_t{32} << 20;

struct ControlBuffer {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> bytes = {};
};

void attach(std::span<const int> descriptors, ControlBuffer& control, msghdr& message) {
  if (descriptors.size() > max_descriptors) throw std::logic_error("too many descriptors");
  message.msg_control = control.bytes.data();
  message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
}

}  // namespace

bool Channel::send(std::string_view line, std::span<const int> descriptors) {
  std::string bytes = std::string(line) + '\n';
  for (std::size_t sent = 0; sent < bytes.size();) {
    iovec data = {bytes.data() + sent, bytes.size() - sent};
    msghdr message = {};
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    ControlBuffer control;
    if (sent == 0 && !descriptors.empty()) attach(descriptors, control, message);

    const ssize_t count = sendmsg(socket_.get(), &message, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) sent += count;
  }
  return true;
}

std::optional<std::string> Channel::receive(const Deadline& deadline) {
  while (true) {
    if (auto line = take_line()) return line;
    if (!is_open() || deadline.has_passed() || was_interrupted()) return std::nullopt;
    pollfd readable = {socket_.get(), POLLIN, 0};
    if (poll(&readable, 1, deadline.poll_milliseconds()) > 0) read_available();
  }
}

bool Channel::read_available() {
  if (!is_open()) return false;
  std::array<char, 1 << 16> buffer;
  iovec data = {buffer.data(), buffer.size()};
  ControlBuffer control;
  msghdr message = {};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = control.bytes.data();
  message.msg_controllen = control.bytes.size();

  const ssize_t count = recvmsg(socket_.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (count <= 0) {
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) socket_.close();
    return false;
  }
  unread_.append(buffer.data(), count);

  if (const cmsghdr* header = CMSG_FIRSTHDR(&message); header && header->cmsg_type == SCM_RIGHTS) {
    std::vector<int> received((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(received.data(), CMSG_DATA(header), received.size() * sizeof(int));
    for (const int fd : received) descriptors_.emplace_back(fd);
  }
  return true;
}

std::optional<std::string> Channel::take_line() {
  const std::size_t end = unread_.find('\n');
  if (end == std::string::npos) {
    if (unread_.size() < max_line_bytes) return std::nullopt;
    return std::exchange(unread_, {});
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends = {};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot open a socket");
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace kettle
