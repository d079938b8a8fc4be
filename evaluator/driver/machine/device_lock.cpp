#include "driver/machine/device_lock.h"

#include "support/folders.h"

namespace kettle {
namespace {

constexpr double noticeable_seconds = 0.2;

/// A shorter wait, with nobody timing, is most likely for this user's own spares.
constexpr double spare_warm_up_seconds = 4;

fs::path lock_folder() {
  return fs::absolute(environment_variable("KETTLE_LOCK_DIR").value_or("/tmp"));
}

fs::path cpu_lock_path() {
  return lock_folder() / fmt::format("kettle-cpu-{}.lock", geteuid());
}

FileLock open_lock(const fs::path& path) {
  try {
    return FileLock(path);
  } catch (const std::system_error& error) {
    throw unusable_folder(path.parent_path(), "locks", "KETTLE_LOCK_DIR", error.code());
  }
}

}  // namespace

fs::path gpu_lock_path(const Gpu& gpu) {
  return lock_folder() / fmt::format("kettle-gpu-{}.lock", gpu.uuid);
}

DeviceLock::DeviceLock(const std::optional<Gpu>& gpu, Observer& observer)
    : path_(gpu ? gpu_lock_path(*gpu) : cpu_lock_path()),
      lock_(open_lock(path_)),
      is_gpu_(gpu),
      observer_(observer) {}

void DeviceLock::share() {
  if (is_gpu_) acquire(FileLock::Mode::Shared);
}

void DeviceLock::hold_for(Phase phase) {
  if (is_timed(phase)) {
    acquire(FileLock::Mode::Exclusive);
  } else {
    share();
  }
}

void DeviceLock::acquire(FileLock::Mode mode) {
  bool announced = false;
  lock_.acquire(mode, [&](double seconds) {
    if (announced || seconds < noticeable_seconds) return;
    const bool another_is_timing = !FileLock(path_).try_acquire(FileLock::Mode::Shared);
    announced = another_is_timing || seconds > spare_warm_up_seconds;
    if (!announced) return;
    observer_.on_notice(fmt::format("waiting for another Kettle run to finish with the {}.",
                                    is_gpu_ ? "GPU" : "CPU"));
  });
}

}  // namespace kettle
