#include "result/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace kettle {

Statistics summarise(std::span<const double> samples) {
  if (samples.size() < 2) throw std::invalid_argument("statistics need two samples or more");
  const auto runs = static_cast<double>(samples.size());
  const double mean = arithmetic_mean(samples);
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  const double deviation = std::sqrt(squares / (runs - 1));
  const auto [best, worst] = std::ranges::minmax(samples);
  return {static_cast<int>(runs), mean, deviation, deviation / std::sqrt(runs), best, worst};
}

double arithmetic_mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double geometric_mean(std::span<const double> values) {
  if (values.size() == 1) return values.front();
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

double combine(Ranking ranking, std::span<const double> times) {
  if (ranking == Ranking::Last) return times.back();
  return ranking == Ranking::Mean ? arithmetic_mean(times) : geometric_mean(times);
}

}  // namespace kettle
