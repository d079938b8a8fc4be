#pragma once

#include <optional>
#include <string>

#include "result/finding.h"
#include "worker/diagnose/guarded_call.h"

namespace kettle {

/// Puts new data where the last call, on `old`, had its inputs, and then somewhere else.
std::optional<Finding> find_stale_result(GuardedCaller& caller, const ProbeInput& old);

Finding stale_result(const std::string& message);

}  // namespace kettle
