#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "result/finding.h"

namespace kettle {

inline constexpr std::int64_t smallest_tile = 4;

/// A place from which a result is wrong.
struct Boundary {
  /// Axes besides the result's dimensions: its elements in row-major order, and the input's.
  static constexpr int in_memory_order = -1;
  static constexpr int in_input = -2;

  int axis = 0;
  std::int64_t extent = 0;
  std::int64_t start = 0;
};

/// What one failing case shows.
struct Symptoms {
  MismatchMap map;
  /// A cause that one case is enough to prove. If there is one, nothing below is set.
  std::optional<Finding> evident;
  std::vector<Boundary> boundaries;
  std::optional<Finding> rounding;
  std::optional<Finding> isolated;
  std::string description;
};

/// The cause of each case's failure, in order.
///
/// Cases without an evident cause are judged together, since a small one may have a single wrong
/// element, which fits nearly any pattern.
Findings judge_causes(std::span<const Symptoms> cases);

}  // namespace kettle
