#pragma once

#include <string>
#include <vector>

#include "driver/report/pages/shown_result.h"

namespace kettle {

/// One offline page, with no script. Several results get a ranking above them, for each league.
std::string results_page(const std::vector<ShownResult>& results);

}  // namespace kettle
