#pragma once

#include <optional>

#include "driver/machine/gpus.h"
#include "process/file_lock.h"
#include "result/observer.h"

namespace kettle {

/// The lock that every Kettle on this machine takes for a GPU, whoever runs it.
fs::path gpu_lock_path(const Gpu& gpu);

/// Keeps other Kettle runs off a device while this one times on it.
///
/// Any use of a GPU shares the lock, and timing has it alone. On the CPU, whose times are not the
/// board's, only timing takes it.
class DeviceLock {
 public:
  DeviceLock(const std::optional<Gpu>& gpu, Observer& observer);

  void share();
  /// Has the device alone if `phase` is timed, else shares it.
  void hold_for(Phase phase);
  void release() { lock_.release(); }

  /// A worker that is sent this holds the lock until it has gone, unless `release` comes first.
  int fd() const { return lock_.fd(); }

 private:
  void acquire(FileLock::Mode mode);

  fs::path path_;
  FileLock lock_;
  bool is_gpu_;
  Observer& observer_;
};

}  // namespace kettle
