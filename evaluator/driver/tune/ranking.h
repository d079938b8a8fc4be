#pragma once

#include <span>
#include <vector>

#include "driver/tune/journal.h"

// Orders a sweep's points, by what its journal holds.

namespace kettle {

/// Whether the unchanged file has ever been timed.
bool has_baseline(const Journal& journal);

/// Whether ranking its points would set one machine's own times against another's.
bool mixes_raw_times(const Journal& journal);

/// The best few of the grid's points that passed screening, best first.
std::vector<Parameters> choose_finalists(std::span<const Parameters> grid, const Journal& journal);

bool has_finals(const Journal& journal, std::span<const Parameters> finalists);

/// The few points that were screened as faster than `best` on that case, fastest first.
std::vector<Parameters> choose_challengers(std::span<const Parameters> grid, const Journal& journal,
                                           const Parameters& best, std::size_t case_index);

/// The grid's points as the journal has them: see `Sweep::points`. One that it lacks has failed.
std::vector<Point> rank_points(std::span<const Parameters> grid, const Journal& journal);

}  // namespace kettle
