#pragma once

#include <span>

#include "driver/plan/plan.h"
#include "driver/tune/journal.h"
#include "result/observer.h"

// A screened time may be luck, so whatever wins is timed afresh, as `compare` does it.

namespace kettle {

/// Adds their times to the journal. If any fails, only that is added, and there are new finalists
/// to choose.
void hold_finals(const Plan& plan, std::span<const Parameters> finalists, Journal& journal,
                 Observer& observer);

/// Times the challengers against the best single point on one case, and adds the winner to the
/// journal: that point, unless a challenger is shown to be faster.
void hold_case_finals(const Plan& plan, const CaseFinals& entrants, Journal& journal,
                      Observer& observer);

}  // namespace kettle
