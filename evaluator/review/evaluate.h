#pragma once

#include "review/session.h"

namespace kettle {

/// Runs `test`, `benchmark`, `leaderboard` or `check`. Whatever goes wrong, the result says so and
/// keeps the cases that had ended.
Result evaluate(const Request& request, Observer& observer);

}  // namespace kettle
