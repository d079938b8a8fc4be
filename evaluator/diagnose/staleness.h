#pragma once

#include <optional>
#include <string>

#include "diagnose/rig.h"
#include "result/finding.h"

namespace kettle {

/// Puts new data where the rig's last call, on `problem`, had its inputs, and then somewhere else.
std::optional<Finding> find_stale_result(Rig& rig, const Problem& problem);

Finding stale_result(const std::string& message);

}  // namespace kettle
