#pragma once

#include <optional>
#include <string>

#include "driver/worker_build/recipe.h"
#include "process/child.h"

namespace kettle {

struct FailedStep {
  BuildStep step;
  ExitStatus ending;
  std::string printed;
};

/// Runs the steps whose output is not in `folder` yet, as many at once as the machine has room for,
/// up to the first that fails. An output gets its name only once it is whole. Throws on Ctrl-C.
std::optional<FailedStep> run_steps(const Recipe& recipe, const fs::path& folder,
                                    const std::string& title, const ShowStatus& show_status);

}  // namespace kettle
