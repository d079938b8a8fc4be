#pragma once

#include <span>
#include <string>

#include "driver/plan/plan.h"
#include "driver/tune/point_keeper.h"
#include "result/observer.h"

namespace kettle {

/// Tests and briefly times each point, on the plan's device and against the plan's own source.
/// Under Triton's interpreter it only tests them. They are the last of `total`.
void screen(const Plan& plan, std::span<const Parameters> points, std::size_t total,
            PointKeeper& keeper, Observer& observer);

Plan plan_for(Plan plan, const Parameters& parameters);

/// As a point records it.
std::string device_of(const Plan& plan);

}  // namespace kettle
