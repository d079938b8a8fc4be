#pragma once

#include <optional>
#include <string>

#include "result/result.h"

namespace kettle {

/// How far a check got.
struct Coverage {
  /// The model of the GPU that the file is for.
  std::string target;
  bool ran_on_target = false;
  /// Of its device code, where that was built apart from a run. A native file is one piece.
  std::optional<DryRunTally> built;
};

/// One sentence on what a finished check has proven, and what it has not. Empty if it judged
/// nothing.
std::string sum_up(const Result& result, const Coverage& coverage);

}  // namespace kettle
