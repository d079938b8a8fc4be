#pragma once

#include <string>
#include <vector>

#include "result/observer.h"
#include "runner/plan.h"

namespace kettle {

struct Stakes {
  /// Times within this share of each other are the same.
  double threshold = 0.005;
  /// For the rounds alone.
  double budget_seconds = 10;
};

/// Times the plans against the first, on their one device, until each is decided or the budget
/// ends. `comparison` must already list them, and keeps what was found if this throws.
/// Returns the user's files that they read.
FileDigests hold_comparison(std::vector<Plan> plans, const Stakes& stakes, Observer& observer,
                            Comparison& comparison);

/// `kettle compare`. Each file may be FILE@REVISION. Whatever goes wrong, the result says so.
Result compare(const Request& request, const std::vector<std::string>& files, const Stakes& stakes,
               Observer& observer);

/// Throws a usage error unless Kettle's own harness can run the plan.
void require_native(const Plan& plan, const char* command);

}  // namespace kettle
