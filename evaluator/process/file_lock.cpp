#include "process/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "process/deadline.h"
#include "process/interrupt.h"
#include "support/error.h"

namespace kettle {

FileLock::FileLock(const fs::path& path) {
  constexpr int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  // NFS locks need a descriptor open for writing. Another user's file can only be read, and in
  // /tmp not even opened with O_CREAT.
  file_ = Fd(open(path.c_str(), flags | O_RDWR | O_CREAT | O_EXCL, 0644));
  if (file_) fchmod(file_.get(), 0644);
  const int cause = errno;
  if (!file_ && cause == EEXIST) file_ = Fd(open(path.c_str(), flags | O_RDWR));
  if (!file_) file_ = Fd(open(path.c_str(), flags));
  if (file_) return;
  throw std::system_error(cause == EEXIST ? errno : cause, std::generic_category(),
                          "cannot open " + path.string());
}

bool FileLock::try_acquire(Mode mode) {
  const int result = flock(file_.get(), LOCK_NB | (mode == Mode::Shared ? LOCK_SH : LOCK_EX));
  if (result != 0 && errno == EWOULDBLOCK) return false;
  checked(result, "cannot lock a file");
  return true;
}

void FileLock::acquire(Mode mode, const std::function<void(double)>& on_wait) {
  constexpr int retry_microseconds = 2000;
  const Stopwatch waiting;
  while (!try_acquire(mode)) {
    if (was_interrupted()) throw UserError(ExitCode::Interrupted, "interrupted while waiting");
    if (on_wait) on_wait(waiting.seconds());
    usleep(retry_microseconds);
  }
}

void FileLock::release() {
  flock(file_.get(), LOCK_UN);
}

bool FileLock::still_exists() const {
  struct stat status = {};
  return fstat(file_.get(), &status) == 0 && status.st_nlink > 0;
}

}  // namespace kettle
