#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "result/finding.h"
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
    Speed speed = Speed::Unclear;
  };

  std::string file;
  std::string source_hash;
  Outcome outcome;
  Speed speed = Speed::Unclear;
  /// The cases' times, combined as the board ranks them. Unset if it failed.
  std::optional<double> score_ns;
  /// Over the baseline's time, as a geomean of the cases. Unset unless both passed.
  std::optional<Ratio> ratio;
  std::vector<Case> cases;
  Findings findings;
};

struct Comparison {
  /// The baseline first.
  std::vector<Variant> variants;
  double threshold = 0;
  /// Of the case that had most.
  std::size_t rounds = 0;
};

/// A value for each name.
using Parameters = std::map<std::string, std::string>;

/// "BLOCK=1024 WARPS=4".
std::string to_text(const Parameters& parameters);

/// One combination in a sweep.
struct Point {
  /// How far it got: a clear loser is dropped after a few rounds, and the best are timed afresh.
  /// Under Triton's interpreter it is only tested.
  enum class Stage : std::uint8_t { Dropped, Screened, Finalist, Tested };

  Parameters parameters;
  Outcome outcome;
  Stage stage = Stage::Screened;
  /// Zero if it failed, or was only tested.
  double score_ns = 0;
  /// The unchanged file's, in the same rounds on the same card. Zero if that failed.
  double baseline_ns = 0;
  std::string device;
  /// Against the unchanged file. Only the finals are long and fresh enough to tell.
  Speed speed = Speed::Unclear;
  /// The same two times for each case. Empty in a journal of release 1.
  std::vector<double> cases_ns;
  std::vector<double> baseline_cases_ns;
  /// As `--on` names it. Empty for this one.
  std::string machine;

  bool is_timed() const { return outcome.passed() && stage != Stage::Tested; }
  /// What points from different rounds or cards are ranked by.
  double relative_time() const { return baseline_ns > 0 ? score_ns / baseline_ns : score_ns; }
};

const char* name_of(Point::Stage stage);

/// The best point for one case.
struct CaseWinner {
  std::string case_line;
  Parameters parameters;
  double score_ns = 0;
  /// Its time over that of the best single point. 1 if that is the winner.
  double ratio = 1;
};

struct Sweep {
  /// The winner first, and those that failed last. If all had a baseline, their times are scaled
  /// to one.
  std::vector<Point> points;
  /// The parameters' names and values, as they were given.
  std::vector<std::pair<std::string, std::vector<std::string>>> axes;
  std::string journal;

  // Only with `--per-case`.
  std::vector<CaseWinner> winners;
  /// Their times, combined as the board ranks them.
  double winners_score_ns = 0;
  /// The winners, as code in the file's language.
  std::string dispatch_table;

  double winners_geomean_ns() const;
};

}  // namespace kettle
