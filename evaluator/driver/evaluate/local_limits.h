#pragma once

#include <optional>
#include <string>

#include "driver/plan/plan.h"

namespace kettle {

/// Why an error is this machine's, if it is: the board has what was missing, or may have it.
std::optional<std::string> find_local_limit(const Plan& plan, const std::string& error);

/// Whether an error may come only from running on a CPU. A dry run can tell.
bool may_be_the_cpus(const std::string& error);

/// Whether it says that a GPU was expected, as an extension's check of its tensors would.
bool asks_for_a_gpu(const std::string& error);

}  // namespace kettle
