#pragma once

#include <memory>

#include <c10/core/Device.h>

#include "worker/harness/loop/timer.h"

namespace kettle {

/// Throws a `UserError` that says what to do if this torch cannot use the GPU.
void start_cuda();

/// On a GPU, CUDA events on torch's current queue. On the CPU, the host's clock and no flush.
/// Making one does not start CUDA.
std::unique_ptr<Timer> make_timer(c10::Device device);

/// Writes `bytes` to fresh memory and frees it. That leaves L2 full of dirty lines, as on the
/// board. See `own_flush_bytes`.
void flush_cache(c10::Device device, std::int64_t bytes);

}  // namespace kettle
