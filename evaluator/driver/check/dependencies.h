#pragma once

#include <optional>
#include <string>
#include <vector>

#include "boards/image.h"
#include "boards/task_spec.h"
#include "driver/check/upload/lines.h"
#include "driver/plan/submission_outline.h"
#include "result/result.h"

namespace kettle {

/// The headers that these lines include and the libraries that they link, whether they are C++ or
/// hold it in strings. Headers that the file itself writes out are left out.
std::vector<Dependency> find_native_dependencies(const std::vector<Line>& lines);

/// Where a file would run.
struct Destination {
  const TaskSpec& task;
  std::string gpu;
  /// Unset if it is not known.
  std::optional<Image> image;
};

/// Adds `missing-dependency` for each that will not be there, and names those that may not be.
void check_dependencies(std::vector<Dependency> dependencies, const Destination& destination,
                        Result& result);

}  // namespace kettle
