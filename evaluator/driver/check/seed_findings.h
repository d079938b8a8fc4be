#pragma once

#include <optional>

#include "driver/evaluate/submission_run.h"
#include "result/finding.h"
#include "result/seed_risk.h"

namespace kettle {

/// `seed-failure` if any seed failed, else `thin-margin` if one came close.
std::optional<Finding> judge_seeds(const SeedRisk& risk);

/// Puts the risk for an upload into the run's result, with any finding.
void weigh_seeds(SubmissionRun& run, const std::vector<SeedTally>& tallies);

}  // namespace kettle
