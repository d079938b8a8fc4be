#pragma once

#include <span>
#include <string>

#include "driver/plan/plan.h"
#include "driver/tune/journal.h"
#include "result/observer.h"

namespace kettle {

/// Tests and briefly times each point that the journal lacks, on the plan's device and against the
/// plan's own source, and adds it. Under Triton's interpreter it only tests them.
void screen(const Plan& plan, std::span<const Parameters> grid, Journal& journal,
            Observer& observer);

Plan plan_for(Plan plan, const Parameters& parameters);

/// As a point records it.
std::string device_of(const Plan& plan);

}  // namespace kettle
