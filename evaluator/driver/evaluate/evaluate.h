#pragma once

#include "driver/evaluate/submission_run.h"

namespace kettle {

/// `kettle test`, `benchmark` and `leaderboard`.
Result evaluate(const Request& request, Observer& observer);

}  // namespace kettle
