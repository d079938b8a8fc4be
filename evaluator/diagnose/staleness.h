#pragma once

#include <optional>
#include <string>

#include "diagnose/rig.h"
#include "result/finding.h"

namespace kettle {

/// Puts new data where the rig's last call, on `problem`, had its inputs, and then somewhere else.
std::optional<Finding> find_stale_result(Rig& rig, const Problem& problem);

inline constexpr const char* returns_old_answer = "returns the answer for the old data";

/// `fault` is what it does with new data in the old place.
Finding stale_result(bool is_right_elsewhere, const std::string& fault);
Finding stale_result(const std::string& message);

}  // namespace kettle
