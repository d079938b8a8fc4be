#pragma once

#include <vector>

#include "result/observer.h"
#include "runner/request.h"

namespace kettle {

struct Evaluation {
  Result result;
  /// Files besides the submission whose change could change the result.
  std::vector<fs::path> dependencies;
};

/// Whatever goes wrong, the result says so and keeps the cases that had ended.
Evaluation evaluate(const Request& request, Observer& observer);

}  // namespace kettle
