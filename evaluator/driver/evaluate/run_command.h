#pragma once

#include <functional>

#include "driver/plan/plan.h"
#include "result/observer.h"

namespace kettle {

/// What every command that judges a file does around its `work`. Each notice is kept, and told
/// once. Whatever goes wrong, the result says so and keeps what had been found.
Result run_command(const char* command, const fs::path& file, Observer& observer,
                   const std::function<void(Observer&, Result&)>& work);

/// Describes the plan in the result, and tells the observer of it and of its notices.
void announce(const Plan& plan, Result& result, Observer& observer);

/// Why the server would refuse the plan's file. `announce` adds these, and `check` has its own.
Findings upload_warnings(const Plan& plan);

}  // namespace kettle
