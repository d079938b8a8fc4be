#pragma once

#include <string>
#include <vector>

#include "driver/plan/plan.h"

namespace kettle {

/// Why this machine cannot run the plan's phases, and what to do about it. Empty if it can.
std::string find_shortfall(const Plan& plan, const std::vector<std::string>& missing_packages);

}  // namespace kettle
