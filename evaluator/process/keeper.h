#pragma once

#include <functional>

namespace kettle {

/// The number under which a child finds its end of the channel.
inline constexpr int child_channel_fd = 3;

struct KeeperDescriptors {
  int out;
  int err;
  int channel;
  int lifeline;
};

/// Turns this newly forked process into the keeper of a child that runs `body`.
///
/// When the child ends, or the lifeline closes, the keeper kills everything descended from the
/// child, even processes that left its session, and then writes the child's wait status to the
/// lifeline. The kernel closes the lifeline when its holder dies, so not even `kill -9` on
/// Kettle leaves a submission running.
[[noreturn]] void become_keeper(const KeeperDescriptors& descriptors,
                                const std::function<int()>& body);

}  // namespace kettle
