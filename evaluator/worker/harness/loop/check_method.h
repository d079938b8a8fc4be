#pragma once

#include <cstdint>

namespace kettle {

/// How to compare an output with the reference's. Both give the same answer.
enum class CheckMethod : std::uint8_t {
  /// One fused pass, where that applies and pays.
  Fastest,
  /// The board's own operations, for a check between timed samples. What runs there decides how
  /// cold the host's caches are at the next launch, and so is part of what the board measures.
  AsOnTheBoard,
};

}  // namespace kettle
