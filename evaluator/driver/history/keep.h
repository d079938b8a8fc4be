#pragma once

#include <string>
#include <vector>

#include "driver/plan/request.h"
#include "result/result.h"

namespace kettle {

/// Puts a result that has a `source` into the history, and gives it its `run_id` and
/// `standing`. Throws if it cannot.
void keep_run(Result& result, const Request& request, const std::string& note);

/// A digest of these lines that their order, their spacing and the order of their keys do not
/// change.
std::string cases_key(const std::vector<std::string>& lines);

}  // namespace kettle
