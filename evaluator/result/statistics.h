#pragma once

#include <span>

#include "boards/phase.h"

namespace kettle {

/// The board's summary of a case's samples, in nanoseconds. No outlier is removed.
struct Statistics {
  int runs = 0;
  double mean = 0;
  /// The sample standard deviation, over `runs - 1`.
  double deviation = 0;
  /// The standard error of the mean.
  double error = 0;
  double best = 0;
  double worst = 0;
};

/// Needs two samples or more.
Statistics summarise(std::span<const double> samples);

double arithmetic_mean(std::span<const double> values);
double geometric_mean(std::span<const double> values);

/// The cases' times as one score.
double combine(Ranking ranking, std::span<const double> times);

}  // namespace kettle
