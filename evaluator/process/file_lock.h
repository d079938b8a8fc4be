#pragma once

#include <cstdint>
#include <functional>

#include "support/fd.h"
#include "support/files.h"

namespace kettle {

/// An advisory lock that the kernel drops when its last holder ends, so it is never stale.
class FileLock {
 public:
  enum class Mode : std::uint8_t { Shared, Exclusive };

  /// Opens `path`, creating it readable by all if it is missing. Takes no lock yet.
  explicit FileLock(const fs::path& path);

  bool try_acquire(Mode mode);

  /// Waits for the lock, and meanwhile keeps calling `on_wait` with the seconds waited.
  /// A lock held in the other mode is given up first. Throws `UserError` on Ctrl-C.
  void acquire(Mode mode, const std::function<void(double)>& on_wait = {});

  void release();

  /// False once the file has been deleted, after which the lock excludes nobody.
  bool still_exists() const;

  /// A process that is sent this descriptor holds the lock too.
  int fd() const { return file_.get(); }

 private:
  Fd file_;
};

}  // namespace kettle
