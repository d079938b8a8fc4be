#include "worker/diagnose/causes.h"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>

namespace kettle {
namespace {

using Cases = std::vector<const Symptoms*>;

/// With only one size to go by, a smaller tile would fit by chance too often.
constexpr std::int64_t smallest_lone_tile = 8;

/// A claim about tiles that has to hold for every case.
struct Tiling {
  int axis = 0;
  std::int64_t tile = 0;
  /// Whether only the last, partial tile is wrong. Otherwise only the first tile is right.
  bool is_tail = false;

  std::int64_t start(std::int64_t extent) const { return is_tail ? extent / tile * tile : tile; }

  const Boundary* find_in(const Symptoms& symptoms) const {
    const auto found = std::ranges::find_if(symptoms.boundaries, [&](const Boundary& boundary) {
      return boundary.axis == axis && boundary.start == start(boundary.extent);
    });
    return found == symptoms.boundaries.end() ? nullptr : &*found;
  }

  bool explains(const Cases& cases) const {
    std::set<std::int64_t> extents;
    bool has_right_part = false;
    for (const Symptoms* symptoms : cases) {
      const Boundary* boundary = find_in(*symptoms);
      if (!boundary) return false;
      extents.insert(boundary->extent);
      has_right_part |= boundary->start > 0;
    }
    return has_right_part && (extents.size() > 1 || tile % smallest_lone_tile == 0);
  }
};

/// The largest tile that fits, preferring the boundaries that a case lists first.
std::optional<Tiling> find_tiling(const Cases& cases) {
  for (const Boundary& boundary : cases.front()->boundaries) {
    const Tiling first_tile = {boundary.axis, boundary.start, false};
    if (first_tile.tile >= smallest_tile && std::has_single_bit<std::uint64_t>(first_tile.tile) &&
        first_tile.explains(cases)) {
      return first_tile;
    }
    for (std::int64_t tile = std::int64_t{1} << 40; tile >= smallest_tile; tile /= 2) {
      if (const Tiling tail = {boundary.axis, tile, true}; tail.explains(cases)) return tail;
    }
    if (first_tile.tile >= smallest_tile && first_tile.explains(cases)) return first_tile;
  }
  return std::nullopt;
}

/// Nearly any boundary is the end of some first tile, and a batch entry is a tile in memory.
bool regions_fit_better(const Tiling& tiling, const Cases& cases) {
  const bool is_odd_guess = cases.size() == 1 && !std::has_single_bit<std::uint64_t>(tiling.tile);
  return std::ranges::all_of(cases, [&](const Symptoms* symptoms) {
    const std::optional<Region>& region = symptoms->region;
    return region && !symptoms->rounding &&
           (region->is_distinct || is_odd_guess ||
            (region->is_of_whole_entries && tiling.axis == Boundary::in_memory_order));
  });
}

Finding describe(const Tiling& tiling, const Symptoms& symptoms) {
  const std::int64_t start = tiling.find_in(symptoms)->start;
  const std::string where =
      tiling.axis == Boundary::in_input
          ? fmt::format("it ignores its input from index {} on", start)
      : tiling.axis == Boundary::in_memory_order
          ? fmt::format("it is wrong from element {} on", start)
          : fmt::format("it is wrong from index {} of dimension {} on", start, tiling.axis);
  return {.code = "tile-boundary",
          .message = fmt::format(
              "{}: {} {}", where,
              tiling.is_tail ? "beyond the last whole tile of" : "beyond the first tile of",
              tiling.tile),
          .fix = tiling.is_tail ? "round the grid's size up, and mask the last tile"
                                : "check how a tile finds its place, what it carries to the next, "
                                  "and that the grid covers the whole input"};
}

Finding unexplained(const Symptoms& symptoms) {
  return {.code = "unexplained",
          .message = symptoms.description + ". No pattern fits",
          .fix = "compare a small case with the reference, step by step"};
}

}  // namespace

Findings judge_causes(std::span<const Symptoms> cases) {
  Cases open;
  for (const Symptoms& symptoms : cases) {
    if (!symptoms.evident) open.push_back(&symptoms);
  }
  std::optional<Tiling> tiling = open.empty() ? std::nullopt : find_tiling(open);
  if (tiling && regions_fit_better(*tiling, open)) tiling.reset();
  const bool all_isolated =
      open.size() == cases.size() &&
      std::ranges::all_of(open, [](const Symptoms* one) { return one->rounding || one->isolated; });

  const auto cause_of = [&](const Symptoms& symptoms) {
    if (symptoms.evident) return *symptoms.evident;
    if (tiling) return describe(*tiling, symptoms);
    if (symptoms.rounding) return *symptoms.rounding;
    if (symptoms.region) return symptoms.region->finding;
    return all_isolated && symptoms.isolated ? *symptoms.isolated : unexplained(symptoms);
  };
  Findings causes;
  for (const Symptoms& symptoms : cases) {
    Finding& cause = causes.emplace_back(cause_of(symptoms));
    cause.map = symptoms.map;
    cause.matrix_map = symptoms.matrix_map;
    cause.output = symptoms.output;
    cause.needs_probes = symptoms.needs_probes;
  }
  return causes;
}

}  // namespace kettle
