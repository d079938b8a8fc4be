#pragma once

#include "driver/report/text_table.h"
#include "result/result.h"

namespace kettle {

/// What `compare`, `sweep` or `profile` found, as lines styled for `console`. Empty for any other.
Lines tuning_text(const Result& result, const Console& console);

// Each has a file of its own.
void add_comparison_text(Lines& lines, const Comparison& comparison, const Console& console);
void add_sweep_text(Lines& lines, const Sweep& sweep, const Console& console);
void add_profile_text(Lines& lines, const Profile& profile, const TimeBreakdown& card,
                      const Console& console);

}  // namespace kettle
