#pragma once

#include <cstdint>

namespace kettle {

/// What torch's allocator holds, in use or not.
std::int64_t reserved_gpu_bytes();

void release_spare_gpu_memory();

}  // namespace kettle
