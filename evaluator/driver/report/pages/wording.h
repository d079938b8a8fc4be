#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "driver/history/history.h"
#include "driver/report/text_table.h"

// Plain text, still to be escaped.

namespace kettle {

/// "2026-12-29 10:27:52", from ISO 8601.
std::string to_the_second(std::string_view time);

/// "vectorsum_v2 on NVIDIA H100".
std::string league_title(const League& league);

/// How many there are, and the first `most`.
std::string some_cases(const std::vector<std::string>& lines, std::size_t most);

}  // namespace kettle
