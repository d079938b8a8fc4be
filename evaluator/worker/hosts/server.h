#pragma once

#include "support/fd.h"
#include "support/files.h"
#include "worker/hosts/host.h"

namespace kettle {

struct ServerOptions {
  fs::path socket;
  double idle_seconds = 0;
  /// Empty on the CPU.
  fs::path gpu_lock;
};

/// Forks spare workers and hands them to the commands that connect, until it is told to stop or has
/// been idle too long. See `protocol/server_requests.h`.
///
/// A forked child inherits neither threads nor a usable CUDA, so this process starts neither.
void serve(Host& host, Fd listener, const ServerOptions& options);

}  // namespace kettle
