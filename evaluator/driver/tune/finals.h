#pragma once

#include <span>

#include "driver/plan/plan.h"
#include "driver/tune/point_keeper.h"
#include "result/observer.h"

// A screened time may be luck, so whatever wins is timed afresh, as `compare` does it.

namespace kettle {

/// If any fails, only that is kept, and there are new finalists to choose. `had_baseline` says
/// whether the unchanged file has passed before.
void hold_finals(const Plan& plan, std::span<const Parameters> finalists, bool had_baseline,
                 PointKeeper& keeper, Observer& observer);

/// Times the challengers against the best single point on one case. That point wins, unless a
/// challenger is shown to be faster.
void hold_case_finals(const Plan& plan, const CaseFinals& entrants, PointKeeper& keeper,
                      Observer& observer);

}  // namespace kettle
