#pragma once

#include <span>
#include <vector>

#include "result/tuning.h"

// Decides where a comparison's next samples go.

namespace kettle {

/// What more samples of one case could do.
struct CaseDoubt {
  /// The largest standard error that it adds to a geomean that is still unclear. Zero if none is.
  double error = 0;
  /// Whether it is unclear itself, and may hide a difference that matters.
  bool is_suspect = false;
};

/// One for each case. Empty once there is nothing left to decide.
std::vector<CaseDoubt> list_doubts(const Comparison& comparison);

/// The seconds of rounds that each case gets from `seconds`, unset for one that is left out.
/// `least_seconds` is what each takes to prepare and to time at all.
///
/// Suspects come first, and then the cases that narrow the geomean most for their cost.
std::vector<std::optional<double>> share_out(std::span<const CaseDoubt> doubts,
                                             std::span<const double> least_seconds, double seconds);

}  // namespace kettle
