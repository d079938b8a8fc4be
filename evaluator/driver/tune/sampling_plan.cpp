#include "driver/tune/sampling_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kettle {
namespace {

/// Not every case can be shown to be the same, so a geomean that is decided waits only for those
/// whose interval reaches this many thresholds.
constexpr double thresholds_that_matter = 3;

/// A case with less of the largest error than this adds under a twenty-fifth of its variance.
constexpr double negligible_error = 0.2;

bool is_suspect(const Ratio& ratio, double threshold) {
  return judge(ratio, threshold) == Speed::Unclear &&
         std::max(ratio.high, 1 / ratio.low) > 1 + (thresholds_that_matter * threshold);
}

}  // namespace

std::vector<CaseDoubt> list_doubts(const Comparison& comparison) {
  std::vector<CaseDoubt> doubts(comparison.variants.front().cases.size());
  bool is_open = false;
  for (const Variant& variant : comparison.variants) {
    for (std::size_t i = 0; variant.ratio && i < doubts.size(); ++i) {
      const Ratio ratio = variant.cases[i].ratio.value_or(Ratio());
      if (variant.speed == Speed::Unclear) doubts[i].error = std::max(doubts[i].error, ratio.error);
      doubts[i].is_suspect |= is_suspect(ratio, comparison.threshold);
      is_open |= doubts[i].error > 0 || doubts[i].is_suspect;
    }
  }
  return is_open ? doubts : std::vector<CaseDoubt>();
}

std::vector<std::optional<double>> share_out(std::span<const CaseDoubt> doubts,
                                             std::span<const double> least_seconds,
                                             double seconds) {
  const double largest = std::ranges::max(doubts, {}, &CaseDoubt::error).error;
  std::vector<std::size_t> order(doubts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) {
    return std::tuple(doubts[i].is_suspect, std::pow(doubts[i].error, 2) / least_seconds[i],
                      -least_seconds[i]);
  });

  std::vector<std::optional<double>> shares(doubts.size());
  double all = 0;
  for (const std::size_t i : order) {
    const auto& [error, is_suspect] = doubts[i];
    if (least_seconds[i] > seconds || (!is_suspect && error <= negligible_error * largest))
      continue;
    seconds -= least_seconds[i];
    // Neyman's allocation: in proportion to the error.
    all += shares[i].emplace(is_suspect ? 1 : error / largest);
  }
  for (std::optional<double>& share : shares) {
    if (share) *share *= seconds / all;
  }
  return shares;
}

}  // namespace kettle
