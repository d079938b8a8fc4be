#pragma once

#include <optional>

#include "result/finding.h"
#include "result/seed_risk.h"

namespace kettle {

/// `seed-failure` if any seed failed, else `thin-margin` if one came close.
std::optional<Finding> judge_seeds(const SeedRisk& risk);

}  // namespace kettle
