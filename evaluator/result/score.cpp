#include "result/score.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "result/time_format.h"

namespace kettle {

std::string format_score(const Score& score) {
  return format_time(score.value * 1e9, score.error * 1e9);
}

std::string describe_change(const Score& before, const Score& now) {
  const double change = (now.value / before.value) - 1;
  // Runs of one kernel differ by up to 2%, which is more than their own errors show.
  const double noise =
      std::max(0.02, 2 * std::hypot(before.error / before.value, now.error / now.value));
  const char* meaning = std::abs(change) <= noise ? "within noise"
                        : change < 0              ? "faster"
                                                  : "slower";
  return fmt::format("{:+.1f}% ({})", 100 * change, meaning);
}

}  // namespace kettle
