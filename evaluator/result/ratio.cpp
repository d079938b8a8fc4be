#include "result/ratio.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

#include "result/statistics.h"

namespace kettle {
namespace {

constexpr double error_rate = 0.05;
/// At each end.
constexpr double trimmed_share = 0.1;

struct Estimate {
  double value = 0;
  double error = 0;
  int degrees = 0;
};

/// With Tukey and McLaughlin's standard error, from the winsorised sample.
Estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto cut = static_cast<std::size_t>(trimmed_share * count);
  const std::span kept = std::span(values).subspan(cut, values.size() - (2 * cut));
  const double mean = arithmetic_mean(kept);
  if (values.size() < 2) return {mean};
  for (double& value : values) value = std::clamp(value, kept.front(), kept.back());
  const auto size = static_cast<double>(kept.size());
  const double squares = std::pow(summarise(values).deviation, 2) * (count - 1);
  return {mean, std::sqrt(squares / (size * (size - 1))), static_cast<int>(size) - 1};
}

/// For each round, the mean logarithm over the variant's processes.
std::vector<double> logs_by_round(const Turns& turns) {
  std::vector<double> logs(turns.front().size());
  for (const std::vector<double>& process : turns) {
    for (std::size_t round = 0; round < logs.size(); ++round) {
      logs[round] += std::log(process[round]) / static_cast<double>(turns.size());
    }
  }
  return logs;
}

/// The sum of the squares of each process's lasting offset from its twins.
double process_squares(const Turns& turns) {
  const std::vector<double> common = logs_by_round(turns);
  double squares = 0;
  for (std::vector<double> offsets : turns) {
    for (std::size_t round = 0; round < common.size(); ++round) {
      offsets[round] = std::log(offsets[round]) - common[round];
    }
    squares += std::pow(trimmed_mean(std::move(offsets)).value, 2);
  }
  return squares;
}

}  // namespace

const char* name_of(Speed speed) {
  constexpr std::array names = {"baseline", "faster", "slower", "same", "unclear", "failed"};
  return names.at(static_cast<std::size_t>(speed));
}

void SequentialTest::advance() {
  ++number_;
  next_rounds_ += next_rounds_ / 2;
}

Ratio SequentialTest::ratio(const Turns& variant, const Turns& baseline) const {
  // Drift that is common to a round cancels here.
  std::vector<double> differences = logs_by_round(variant);
  std::ranges::transform(differences, logs_by_round(baseline), differences.begin(), std::minus());
  const Estimate estimate = trimmed_mean(std::move(differences));

  // Half the rate goes to the processes, which are drawn once. The looks spend the other half, in
  // the shares 1/2, 1/6, 1/12 and so on.
  const double tails = error_rate / 2 / static_cast<double>(comparisons_);
  const double of_rounds =
      estimate.error * student_t(tails / (number_ * (number_ + 1)), estimate.degrees);
  const auto degrees = static_cast<int>(variant.size() + baseline.size()) - 2;
  const double spread = std::sqrt((process_squares(variant) + process_squares(baseline)) / degrees);
  const double of_processes = spread * student_t(tails, degrees) *
                              std::sqrt((1.0 / static_cast<double>(variant.size())) +
                                        (1.0 / static_cast<double>(baseline.size())));

  const double margin = std::hypot(of_rounds, of_processes);
  return {std::exp(estimate.value), std::exp(estimate.value - margin),
          std::exp(estimate.value + margin), spread, of_processes > 5 * of_rounds};
}

Ratio quotient(const Ratio& variant, const Ratio& other) {
  return {variant.value / other.value, variant.low / other.high, variant.high / other.low};
}

Speed judge(const Ratio& ratio, double threshold) {
  const double above = 1 + threshold;
  if (ratio.low >= 1 / above && ratio.high <= above) return Speed::Same;
  if (ratio.high < 1 && ratio.value < 1 / above) return Speed::Faster;
  return ratio.low > 1 && ratio.value > above ? Speed::Slower : Speed::Unclear;
}

double typical_time(const Turns& turns) {
  return std::exp(trimmed_mean(logs_by_round(turns)).value);
}

Turns geometric_mean(std::span<const Turns> cases) {
  Turns means = cases.front();
  std::vector<double> times(cases.size());
  for (std::size_t process = 0; process < means.size(); ++process) {
    for (std::size_t round = 0; round < means[process].size(); ++round) {
      std::ranges::transform(cases, times.begin(),
                             [&](const Turns& turns) { return turns[process][round]; });
      means[process][round] = geometric_mean(std::span<const double>(times));
    }
  }
  return means;
}

double student_t(double tails, int degrees_of_freedom) {
  const boost::math::students_t distribution(degrees_of_freedom);
  return quantile(complement(distribution, tails / 2));
}

}  // namespace kettle
