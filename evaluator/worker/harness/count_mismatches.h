#pragma once

#include <cstdint>

namespace kettle {

enum class FloatType : std::uint8_t { Half, BFloat16, Float, Double };

struct FloatArray {
  const void* data;
  FloatType type;
};

inline constexpr std::int64_t chunk_size = 1 << 14;

/// Queues a kernel that writes, for each `chunk_size` elements, how many are out of tolerance.
/// False if it cannot: for arrays not aligned to four elements, or if the launch fails.
bool count_mismatches(FloatArray received, FloatArray expected, std::int64_t size, double relative,
                      double absolute, std::int32_t* counts, void* queue);

}  // namespace kettle
