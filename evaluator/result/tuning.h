#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "result/outcome.h"
#include "result/ratio.h"

namespace kettle {

/// One of the files in a comparison.
struct Variant {
  struct Case {
    std::string line;
    std::int64_t bytes = 0;
    double time_ns = 0;
    std::vector<double> samples_ns;
    std::optional<Ratio> ratio;
  };

  std::string file;
  Outcome outcome;
  Speed speed = Speed::Unclear;
  /// The cases' times, combined as the board ranks them. Unset if it failed.
  std::optional<double> score_ns;
  /// Over the baseline's time, as a geomean of the cases. Unset unless both passed.
  std::optional<Ratio> ratio;
  std::vector<Case> cases;
};

struct Comparison {
  /// The baseline first.
  std::vector<Variant> variants;
  double threshold = 0;
  std::size_t rounds = 0;
};

/// A value for each name.
using Parameters = std::map<std::string, std::string>;

/// "BLOCK=1024 WARPS=4".
std::string to_text(const Parameters& parameters);

/// One combination in a sweep.
struct Point {
  /// How far it got: a clear loser is dropped after a few rounds, and the best are timed afresh.
  enum class Stage : std::uint8_t { Dropped, Screened, Finalist };

  Parameters parameters;
  Outcome outcome;
  Stage stage = Stage::Screened;
  /// Zero if it failed.
  double score_ns = 0;
  /// The unchanged file's, in the same rounds on the same card. Zero if that failed.
  double baseline_ns = 0;
  std::string device;
  /// Against the unchanged file. Only the finals are long and fresh enough to tell.
  Speed speed = Speed::Unclear;

  /// What points from different rounds or cards are ranked by.
  double relative_time() const { return baseline_ns > 0 ? score_ns / baseline_ns : score_ns; }
};

const char* name_of(Point::Stage stage);

struct Sweep {
  /// The winner first, and those that failed last. If all had a baseline, their times are scaled
  /// to one.
  std::vector<Point> points;
  /// The parameters' names and values, as they were given.
  std::vector<std::pair<std::string, std::vector<std::string>>> axes;
  std::string journal;
};

}  // namespace kettle
