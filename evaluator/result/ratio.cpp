#include "result/ratio.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include <boost/math/distributions/students_t.hpp>

#include "result/statistics.h"

namespace kettle {
namespace {

struct Estimate {
  double value = 0;
  double variance = 0;
};

/// Without a tenth at each end. The variance is Tukey and McLaughlin's, of the winsorised sample.
Estimate trimmed_mean(std::vector<double> values) {
  if (values.size() < 2) return {values.front()};
  std::ranges::sort(values);
  const std::size_t cut = values.size() < 5 ? 0 : std::max<std::size_t>(1, values.size() / 10);
  const std::span kept = std::span(values).subspan(cut, values.size() - (2 * cut));
  const double mean = arithmetic_mean(kept);
  for (double& value : values) value = std::clamp(value, kept.front(), kept.back());
  const auto size = static_cast<double>(kept.size());
  const double squares =
      std::pow(summarise(values).deviation, 2) * static_cast<double>(values.size() - 1);
  return {mean, squares / (size * (size - 1))};
}

/// For each round, the mean logarithm over the processes.
std::vector<double> logs_by_round(const Turns& turns) {
  std::vector<double> logs(turns.front().size());
  for (const std::vector<double>& process : turns) {
    for (std::size_t round = 0; round < logs.size(); ++round) {
      logs[round] += std::log(process[round]) / static_cast<double>(turns.size());
    }
  }
  return logs;
}

/// One generation on one case, in logarithms.
struct Generation {
  double difference = 0;
  /// For each process, the variant's first: its lasting offset from its twins, and its weight in
  /// the difference.
  std::vector<double> offsets;
  std::vector<double> weights;
  /// What the rounds' noise adds to an offset's variance.
  double noise = 0;
  /// The variance of an offset over that of the difference.
  double precision = 0;

  Generation(const Turns& variant, const Turns& baseline) {
    // Drift that is common to a round cancels here.
    std::vector<double> common = logs_by_round(variant);
    std::ranges::transform(common, logs_by_round(baseline), common.begin(),
                           [](double one, double other) { return (one + other) / 2; });
    add(variant, common, 1);
    add(baseline, common, -1);
    noise /= static_cast<double>(offsets.size());
    precision = 1 / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  }

 private:
  void add(const Turns& turns, const std::vector<double>& common, double sign) {
    std::vector<double> levels;
    for (std::vector<double> times : turns) {
      std::ranges::transform(times, common, times.begin(),
                             [](double time, double level) { return std::log(time) - level; });
      const Estimate level = trimmed_mean(std::move(times));
      levels.push_back(level.value);
      noise += level.variance;
    }
    const double mean = arithmetic_mean(levels);
    difference += sign * mean;
    for (const double level : levels) {
      offsets.push_back(level - mean);
      weights.push_back(sign / static_cast<double>(levels.size()));
    }
  }
};

/// A logarithm of a ratio, with each process as one draw and each generation as a block.
struct LogRatio {
  double value = 0;
  double spread = 0;
  double degrees = 0;
  /// How far each process pulls the value. Their squares add up to its variance.
  std::map<std::array<std::size_t, 3>, double> pulls;

  double variance() const {
    double sum = 0;
    for (const double pull : std::views::values(pulls)) sum += pull * pull;
    return sum;
  }

  Ratio with_interval(double error_rate) const {
    const double error = std::sqrt(variance());
    const double margin = error * student_t(error_rate, degrees);
    return {std::exp(value), std::exp(value - margin), std::exp(value + margin), spread, error};
  }
};

LogRatio estimate_case(const CaseTurns& variant, const CaseTurns& baseline) {
  std::map<std::size_t, Generation> generations;
  LogRatio ratio;
  double precision = 0;
  double processes = 0;
  for (const auto& [number, turns] : variant) {
    const Generation& added =
        generations.try_emplace(number, turns, baseline.at(number)).first->second;
    ratio.value += added.precision * added.difference;
    precision += added.precision;
    processes += static_cast<double>(added.offsets.size());
  }
  ratio.value /= precision;
  ratio.degrees = processes - static_cast<double>(generations.size()) - 1;

  for (const auto& [number, generation] : generations) {
    const std::size_t own = variant.at(number).size();
    for (std::size_t i = 0; i < generation.offsets.size(); ++i) {
      const double weight = generation.weights[i] * generation.precision;
      const double residual =
          generation.offsets[i] + (weight * (generation.difference - ratio.value));
      ratio.spread = std::hypot(ratio.spread, residual / std::sqrt(ratio.degrees));
      ratio.pulls[{number, i < own ? 0U : 1U, i < own ? i : i - own}] =
          weight / precision * residual * std::sqrt(processes / ratio.degrees);
    }
  }
  return ratio;
}

/// A process that is slow on one case may be so on all, so its pulls add up before they are
/// squared. The degrees of freedom are Satterthwaite's, and no more than any one case has.
LogRatio mean_of(std::span<const LogRatio> cases) {
  const auto count = static_cast<double>(cases.size());
  LogRatio mean;
  double variances = 0;
  double doubt = 0;
  for (const LogRatio& one : cases) {
    mean.value += one.value / count;
    mean.spread += one.spread / count;
    mean.degrees = std::max(mean.degrees, one.degrees);
    for (const auto& [process, pull] : one.pulls) mean.pulls[process] += pull / count;
    variances += one.variance();
    doubt += std::pow(one.variance(), 2) / one.degrees;
  }
  if (doubt > 0) mean.degrees = std::min(mean.degrees, variances * variances / doubt);
  return mean;
}

}  // namespace

const char* name_of(Speed speed) {
  constexpr std::array names = {"baseline", "faster", "slower", "same", "unclear", "failed"};
  return names.at(static_cast<std::size_t>(speed));
}

Ratios estimate_ratios(std::span<const CaseTurns> variant, std::span<const CaseTurns> baseline,
                       const Look& look) {
  std::vector<LogRatio> cases(variant.size());
  std::ranges::transform(variant, baseline, cases.begin(), estimate_case);
  // Looks spend 1/2, 1/6, 1/12 ... of the error rate, so that 1/k is left for look k and later.
  const double left = 0.05 / static_cast<double>(look.number * look.variants);
  const double spent = left / static_cast<double>(look.number + 1);
  const double for_geomean = look.is_last ? left : spent;
  if (cases.size() == 1) {
    const Ratio only = cases.front().with_interval(for_geomean);
    return {only, {only}};
  }
  Ratios ratios = {mean_of(cases).with_interval(for_geomean / 2)};
  for (const LogRatio& one : cases) {
    ratios.cases.push_back(one.with_interval(spent / 2 / static_cast<double>(cases.size())));
  }
  return ratios;
}

bool has_enough_rounds(const Turns& variant, const Turns& baseline, double threshold) {
  const Generation generation(variant, baseline);
  const std::vector<double>& offsets = generation.offsets;
  const double spread =
      std::sqrt(std::inner_product(offsets.begin(), offsets.end(), offsets.begin(), 0.0) /
                static_cast<double>(offsets.size() - 2));
  return std::sqrt(generation.noise) <
         std::max({spread / 2, threshold / 5, std::abs(generation.difference) / 20});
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

double typical_time(const CaseTurns& turns) {
  std::vector<double> logs;
  for (const Turns& generation : std::views::values(turns)) {
    logs.push_back(trimmed_mean(logs_by_round(generation)).value);
  }
  return std::exp(arithmetic_mean(logs));
}

double student_t(double tails, double degrees_of_freedom) {
  const boost::math::students_t distribution(degrees_of_freedom);
  return quantile(complement(distribution, tails / 2));
}

}  // namespace kettle
