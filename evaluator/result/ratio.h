#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

// Tells a real difference between two variants' times from noise. docs/comparing.md has the method.

namespace kettle {

/// One variant's times on one case: for each of its processes, one for each round. All have the
/// same length.
using Turns = std::vector<std::vector<double>>;

/// By generation: the processes that were started together, and took turns together.
using CaseTurns = std::map<std::size_t, Turns>;

/// One time over another, with its interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;
  /// The standard deviation between processes that run the same file, as a share of their time.
  double process_spread = 0;
  /// The standard error of its logarithm.
  double error = 0;
};

struct Ratios {
  Ratio geomean;
  std::vector<Ratio> cases;
};

enum class Speed : std::uint8_t { Baseline, Faster, Slower, Same, Unclear, Failed };

const char* name_of(Speed speed);

/// One of the times that a comparison works out its intervals.
struct Look {
  /// From 1.
  std::size_t number = 1;
  /// Must not depend on what any look finds.
  bool is_last = false;
  /// Besides the baseline.
  std::size_t variants = 1;
};

/// The intervals of all looks, variants and cases hold at once, 95 times in 100. Each case needs a
/// generation with two processes or more of each, and both need the same generations.
Ratios estimate_ratios(std::span<const CaseTurns> variant, std::span<const CaseTurns> baseline,
                       const Look& look);

/// Whether more rounds in these processes would tell little. Only other processes then can.
bool has_enough_rounds(const Turns& variant, const Turns& baseline, double threshold);

/// One variant over another, from each one's ratio to the same baseline. It holds whenever both do.
Ratio quotient(const Ratio& variant, const Ratio& other);

/// `Same` if the whole interval is within `threshold` of 1. `Faster` or `Slower` if it excludes 1
/// and the ratio itself is beyond the threshold.
Speed judge(const Ratio& ratio, double threshold);

/// A variant's typical time, which a few disturbed rounds do not move.
double typical_time(const CaseTurns& turns);

/// The t for which Student's distribution has `tails` of its mass outside -t to t.
double student_t(double tails, double degrees_of_freedom);

}  // namespace kettle
