#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Tells a real difference between two variants' times from noise. docs/comparing.md has the method.

namespace kettle {

/// One variant's times: for each of its processes, one for each round. All have the same length.
using Turns = std::vector<std::vector<double>>;

/// One time over another, with its interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;
  /// The standard deviation between processes that run the same file, as a share of their time.
  double process_spread = 0;
  /// Whether that, which more rounds cannot average away, is nearly all of the interval.
  bool is_limited_by_processes = false;
};

enum class Speed : std::uint8_t { Baseline, Faster, Slower, Same, Unclear, Failed };

const char* name_of(Speed speed);

/// When to look at the rounds so far. Each look spends a share of the error rate, so that the
/// intervals hold for all looks and variants at once, wherever the sampling stops.
class SequentialTest {
 public:
  static constexpr std::size_t least_rounds = 3;

  explicit SequentialTest(std::size_t comparisons) : comparisons_(comparisons) {}

  bool is_due(std::size_t rounds) const { return rounds >= next_rounds_; }
  void advance();

  /// Needs two processes or more of each, and `least_rounds`.
  Ratio ratio(const Turns& variant, const Turns& baseline) const;

 private:
  std::size_t comparisons_;
  int number_ = 1;
  std::size_t next_rounds_ = 12;
};

/// One variant over another, from each one's ratio to the same baseline. It holds whenever both do.
Ratio quotient(const Ratio& variant, const Ratio& other);

/// `Same` if the whole interval is within `threshold` of 1. `Faster` or `Slower` if it excludes 1
/// and the ratio itself is beyond the threshold.
Speed judge(const Ratio& ratio, double threshold);

/// A variant's typical time, which a few disturbed rounds do not move.
double typical_time(const Turns& turns);

/// The geometric mean, turn by turn, of several cases' times.
Turns geometric_mean(std::span<const Turns> cases);

/// The t for which Student's distribution has `tails` of its mass outside -t to t.
double student_t(double tails, int degrees_of_freedom);

}  // namespace kettle
