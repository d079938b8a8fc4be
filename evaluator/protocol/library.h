#pragma once

#include <string>

#include <kettle/submission.h>

namespace kettle {

/// Loads a native submission for good, which runs its code: never call this in a supervisor.
/// Throws a `UserError` if it is not one, or was built for an ABI that this release lacks.
const KettleSubmission& load_library(const std::string& path);

}  // namespace kettle
