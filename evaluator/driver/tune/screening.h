#pragma once

#include <span>
#include <vector>

#include "driver/plan/plan.h"
#include "driver/tune/journal.h"
#include "result/observer.h"

namespace kettle {

/// Tests and briefly times each point that the journal lacks, on the plan's device and against the
/// plan's own source, and adds it.
void screen(const Plan& plan, std::span<const Parameters> grid, Journal& journal,
            Observer& observer);

/// Whether the unchanged file has ever been timed.
bool has_baseline(const Journal& journal);

/// The best few of the grid's points that passed screening, best first.
std::vector<Parameters> choose_finalists(std::span<const Parameters> grid, const Journal& journal);

bool has_finals(const Journal& journal, std::span<const Parameters> finalists);

/// Times them afresh, as `compare` does, and adds that to the journal. If any fails, only that is
/// added, and there are new finalists to choose.
void hold_finals(const Plan& plan, std::span<const Parameters> finalists, Journal& journal,
                 Observer& observer);

/// The grid's points as the journal has them: see `Sweep::points`. One that it lacks has failed.
std::vector<Point> rank_points(std::span<const Parameters> grid, const Journal& journal);

}  // namespace kettle
