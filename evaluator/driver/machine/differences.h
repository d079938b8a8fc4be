#pragma once

#include <string>

#include "boards/yaml.h"
#include "driver/machine/torch_package.h"

// How a version here differs from the board's, and what can come of it, for `kettle doctor`.
// Each is empty if the two are the same, as far as the board's is given, or if there is none here.

namespace kettle {

std::string difference_in_python(const std::string& here, const std::string& board);
std::string difference_in_triton(const std::string& here, const std::string& board);
std::string difference_in_toolkit(const std::string& here, const std::string& board);

/// A line for each. `board` is task_specs/runners.yml. Says how to get a torch that is missing.
std::string difference_in_torch(const TorchPackage& torch, const Yaml& board);

}  // namespace kettle
