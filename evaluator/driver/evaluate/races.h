#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/evaluate/submission_run.h"

namespace kettle {

/// Runs a case under racecheck and synccheck, if the source has shared memory or barriers of its
/// own and there is a GPU. A race replaces the findings that it explains.
void look_for_races(SubmissionRun& run, const std::string& case_line, ProbeResults& probed);

/// The first error of either tool that has a line in `source`. Libraries' own races are many, and
/// their authors hold them harmless.
std::optional<Finding> read_race_report(std::string_view output, const Source& source);

}  // namespace kettle
