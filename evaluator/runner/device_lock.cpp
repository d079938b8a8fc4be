#include "runner/device_lock.h"

#include "support/folders.h"

namespace kettle {
namespace {

fs::path lock_folder() {
  return fs::absolute(environment_variable("KETTLE_LOCK_DIR").value_or("/tmp"));
}

fs::path cpu_lock_path() {
  return lock_folder() / fmt::format("kettle-cpu-{}.lock", geteuid());
}

}  // namespace

fs::path gpu_lock_path(const Gpu& gpu) {
  return lock_folder() / fmt::format("kettle-gpu-{}.lock", gpu.uuid);
}

DeviceLock::DeviceLock(const std::optional<Gpu>& gpu, Observer& observer)
    : lock_(gpu ? gpu_lock_path(*gpu) : cpu_lock_path()), is_gpu_(gpu), observer_(observer) {}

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
  lock_.acquire(mode, [&] {
    observer_.on_notice(fmt::format("waiting for another Kettle process to finish with the {}.",
                                    is_gpu_ ? "GPU" : "CPU"));
  });
}

}  // namespace kettle
