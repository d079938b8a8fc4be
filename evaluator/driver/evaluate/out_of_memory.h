#pragma once

#include <optional>
#include <string>

#include "result/finding.h"

namespace kettle {

bool is_out_of_memory(const std::string& error);

/// From the error that torch or CUDA gave, if it is about that.
std::optional<Finding> read_out_of_memory(const std::string& error, bool checker_raised);

}  // namespace kettle
