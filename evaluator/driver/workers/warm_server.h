#pragma once

#include <memory>
#include <string>
#include <vector>

#include "process/child.h"
#include "protocol/job.h"

namespace kettle {

/// A command's connection to the background process that keeps its kind of worker warm.
class WarmServer {
 public:
  struct Identity {
    /// The host and the device. There is at most one server of each kind.
    std::string kind;
    /// The command that starts a cold worker of that kind.
    Command host;
    /// Empty on the CPU.
    fs::path gpu_lock;
  };

  /// Connects, first starting the server if there is none, or replacing one that was started from
  /// another Kettle, Python, torch or environment. Throws `std::runtime_error` if it cannot.
  WarmServer(const Identity& identity, const WarmUp& work);

  /// Has it start the workers that `work` counts, in place of those last asked for.
  void prepare(const WarmUp& work);

  /// A worker of the caller's own, perhaps still warming up. Null if the server has gone.
  std::unique_ptr<Child> take(const Deadline& deadline);

  /// The last line that the server printed, which may say why it has gone.
  std::string last_words() const;

 private:
  Channel channel_;
  fs::path log_;
};

struct ServerStatus {
  std::string kind;
  int pid = 0;
  int spares = 0;
};

/// How long a server outlasts its last run.
std::int64_t idle_seconds();

std::vector<ServerStatus> list_servers();

/// Ends every server and its spares, and returns how many there were. Runs in progress finish.
int stop_servers();

}  // namespace kettle
