#pragma once

#include <string>
#include <vector>

#include "driver/report/console.h"
#include "result/result.h"

namespace kettle {

/// What `compare`, `sweep` or `profile` found, as lines styled for `console`. Empty for any other.
std::vector<std::string> tuning_text(const Result& result, const Console& console);

}  // namespace kettle
