#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "boards/catalog.h"

namespace kettle {

/// The hardware that a board cannot run without.
struct Needs {
  bool blackwell = false;
  bool amd = false;
  std::int64_t gpus = 1;
  /// Of GPU memory, for the flush of the timed phases alone.
  std::int64_t flush_bytes = 0;

  /// What any NVIDIA GPU would not be enough for: "a Blackwell GPU".
  std::vector<std::string> describe() const;
};

/// Judges by the task's cases and by what its files mention.
Needs needs_of(const Board& board);

/// Whether all of the board's own GPUs are AMD's.
bool is_ranked_on_amd(const TaskSpec& spec);

}  // namespace kettle
