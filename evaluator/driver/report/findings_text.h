#pragma once

#include <string>
#include <vector>

#include "driver/report/console.h"
#include "result/result.h"

namespace kettle {

/// The findings, what the seeds showed and what went unchecked, as lines styled for `console`.
/// Each part starts with an empty line.
std::vector<std::string> findings_text(const Result& result, const Console& console);

}  // namespace kettle
