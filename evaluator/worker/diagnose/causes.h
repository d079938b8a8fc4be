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

/// A part with a name, outside which a result is right.
struct Region {
  Finding finding;
  /// One slice, a triangle or a trailing block. A run of rows, say, may rather be a tile's.
  bool is_distinct = false;
  bool is_of_whole_entries = false;
};

/// What one failing case shows.
struct Symptoms {
  MismatchMap map;
  MismatchMap matrix_map;
  /// Set where there are several.
  std::optional<int> output;
  /// Whether a plain test may pass the case.
  bool needs_probes = false;
  /// A cause that one case is enough to prove. If there is one, nothing below is set.
  std::optional<Finding> evident;
  std::vector<Boundary> boundaries;
  std::optional<Finding> rounding;
  std::optional<Region> region;
  std::optional<Finding> isolated;
  std::string description;
};

/// The cause of each case's failure, in order.
///
/// Cases without an evident cause are judged together, since a small one may have a single wrong
/// element, which fits nearly any pattern.
Findings judge_causes(std::span<const Symptoms> cases);

}  // namespace kettle
