#include "result/seed_risk.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kettle {
namespace {

/// The normal distribution's 97.5th percentile.
constexpr double z = 1.959964;

double rate(std::int64_t failed, std::int64_t tried) {
  return static_cast<double>(failed) / static_cast<double>(tried);
}

double chance_of_any(const SeedRisk& risk, double (*rate_of)(std::int64_t, std::int64_t)) {
  double all_pass = 1;
  for (const auto& [tally, draws] : risk.cases) {
    all_pass *= std::pow(1 - rate_of(tally.failed, tally.tried), draws);
  }
  return 1 - all_pass;
}

}  // namespace

double rate_bound(std::int64_t failed, std::int64_t tried) {
  const auto n = static_cast<double>(tried);
  const double p = rate(failed, tried);
  const double spread = z * std::sqrt((p * (1 - p) / n) + (z * z / (4 * n * n)));
  return std::min(1.0, (p + (z * z / (2 * n)) + spread) / (1 + (z * z / n)));
}

std::int64_t SeedRisk::tried() const {
  std::int64_t total = 0;
  for (const Case& entry : cases) total += entry.tally.tried;
  return total;
}

std::int64_t SeedRisk::failed() const {
  std::int64_t total = 0;
  for (const Case& entry : cases) total += entry.tally.failed;
  return total;
}

const SeedTally& SeedRisk::worst() const {
  return std::ranges::max_element(cases, {},
                                  [](const Case& entry) {
                                    const SeedTally& tally = entry.tally;
                                    return std::pair(rate(tally.failed, tally.tried) * entry.draws,
                                                     tally.worst_share);
                                  })
      ->tally;
}

double SeedRisk::per_upload() const {
  return chance_of_any(*this, rate);
}

double SeedRisk::per_upload_bound() const {
  return is_partial ? 1 : chance_of_any(*this, rate_bound);
}

}  // namespace kettle
