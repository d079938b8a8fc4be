#include "driver/report/tuning_text.h"

namespace kettle {

Lines tuning_text(const Result& result, const Console& console) {
  Lines lines;
  if (result.comparison) add_comparison_text(lines, *result.comparison, console);
  if (result.sweep) add_sweep_text(lines, *result.sweep, console);
  if (result.profile) {
    add_profile_text(lines, *result.profile, result.breakdown.value_or(TimeBreakdown()), console);
  }
  return lines;
}

}  // namespace kettle
