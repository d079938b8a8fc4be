#pragma once

#include <vector>

#include "driver/plan/plan.h"
#include "driver/workers/timing_worker.h"
#include "result/observer.h"

namespace kettle {

struct ComparisonRules {
  /// Times within this share of each other are the same.
  double threshold = 0.005;
  /// For all but starting the first processes, and preparing each case in them.
  double budget_seconds = 10;
};

struct ComparisonEnd {
  /// The user's files that they read.
  FileDigests inputs;
  /// One for each plan.
  std::vector<Failure> failures;
};

/// Times the plans against the first, on their one device, until each is decided or the budget
/// ends. `comparison` must already list them, and keeps what was found if this throws.
ComparisonEnd hold_comparison(std::vector<Plan> plans, const ComparisonRules& rules,
                              Observer& observer, Comparison& comparison);

}  // namespace kettle
