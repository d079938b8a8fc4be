#pragma once

#include <cstdint>

namespace kettle {

inline constexpr int partial_sum_count = 2048;

/// Queues one pass that replaces each value by `value * *scale + *offset`, rounding after each step
/// as two torch operations would, and sums the results in fp64 into `partial_sum_count` parts.
/// `values` must be aligned to 16 bytes. False if the launch fails.
bool scale_and_sum(float* values, std::int64_t count, const float* scale, const float* offset,
                   double* partial_sums, void* queue);

}  // namespace kettle
