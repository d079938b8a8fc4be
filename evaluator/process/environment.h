#pragma once

#include <map>
#include <string>

namespace kettle {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

/// Makes `environment` this process's whole environment.
void adopt_environment(const Environment& environment);

/// The variables that CUDA, torch, Triton or the loader may read once, when they start. Setting
/// one has no effect on a process that has already started them.
Environment start_up_variables(Environment environment);

}  // namespace kettle
