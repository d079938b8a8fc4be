#include "worker/harness/gpu_memory.h"

#include <ATen/DeviceAccelerator.h>

namespace kettle {

std::int64_t reserved_gpu_bytes() {
  return at::accelerator::getDeviceStats(0).reserved_bytes.front().current;
}

void release_spare_gpu_memory() {
  at::accelerator::emptyCache();
}

}  // namespace kettle
