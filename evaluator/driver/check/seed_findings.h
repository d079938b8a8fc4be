#pragma once

#include <optional>
#include <span>

#include "driver/evaluate/submission_run.h"
#include "result/finding.h"
#include "result/seed_risk.h"

namespace kettle {

/// `seed-failure` if any seed failed, else `thin-margin` if one came close.
std::optional<Finding> judge_seeds(const SeedRisk& risk);

/// How to share out the search's time, so that the bound on an upload's risk is least.
std::vector<double> weigh_cases(std::span<const std::string> lines, const Board& board,
                                const PhaseResult& ranked);

/// Puts the risk for an upload into the run's result, with any finding.
void weigh_seeds(SubmissionRun& run, const std::vector<SeedTally>& tallies, std::size_t case_count);

}  // namespace kettle
