#pragma once

#include <string>

namespace kettle {

/// In seconds, with its standard error.
struct Score {
  double value = 0;
  double error = 0;
};

/// "45.7 ± 0.12 µs".
std::string format_score(const Score& score);

/// Between two runs that were not timed in turns: "-1.2% (within noise)".
std::string describe_change(const Score& before, const Score& now);

}  // namespace kettle
