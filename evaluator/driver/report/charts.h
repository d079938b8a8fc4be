#pragma once

#include <optional>
#include <string>
#include <vector>

// Inline SVG. Colours come from the page's style sheet, and every label is escaped here.

namespace kettle {

struct Distribution {
  std::string label;
  std::vector<double> samples_ns;
};

/// One histogram for each, over a shared axis.
std::string distribution_chart(const std::vector<Distribution>& rows);

struct Interval {
  std::string label;
  double value = 1;
  double low = 1;
  double high = 1;
  /// A comparison's outcome, which picks the colour.
  std::string outcome;
};

/// Ratios on a logarithmic axis, with the band that counts as the same.
std::string interval_chart(const std::vector<Interval>& rows, double threshold);

struct Curve {
  std::string label;
  /// Bytes, and nanoseconds.
  std::vector<std::pair<double, double>> points;
};

/// Time against size, both logarithmic, above the time of a copy if its speed is known.
std::string scaling_chart(std::vector<Curve> curves, std::optional<double> copy_bytes_per_ns);

}  // namespace kettle
