#pragma once

#include <string>
#include <vector>

#include "driver/plan/plan.h"
#include "result/observer.h"

namespace kettle {

struct CompareOptions {
  /// Where the source is, for each name that stands for a past run.
  std::map<std::string, fs::path> recalled;
  /// Times within this share of each other are the same.
  double threshold = 0.005;
  /// For the rounds alone.
  double budget_seconds = 10;
};

/// Times the plans against the first, on their one device, until each is decided or the budget
/// ends. `comparison` must already list them, and keeps what was found if this throws.
/// Returns the user's files that they read.
FileDigests hold_comparison(std::vector<Plan> plans, const CompareOptions& options,
                            Observer& observer, Comparison& comparison);

/// `kettle compare`. Each file may be FILE@REVISION. Whatever goes wrong, the result says so.
Result compare(const Request& request, const std::vector<std::string>& files,
               const CompareOptions& options, Observer& observer);

}  // namespace kettle
