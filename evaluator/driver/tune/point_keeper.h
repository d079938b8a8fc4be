#pragma once

#include <string>
#include <vector>

#include "result/tuning.h"
#include "support/file_digests.h"

namespace kettle {

/// The points that were timed afresh on one case, and which of them won.
struct CaseFinals {
  std::string case_line;
  /// The best single point, and then its challengers.
  std::vector<Parameters> points;
  std::size_t winner = 0;
  /// The winner's time over the first's.
  double ratio = 1;
};

/// Takes what a sweep finds, as soon as each part is finished.
class PointKeeper {
 public:
  virtual ~PointKeeper() = default;

  /// `inputs` are the user's files that it read.
  virtual void add(const Point& point, const FileDigests& inputs) = 0;
  virtual void add_finals(const std::vector<Point>& finalists) = 0;
  virtual void add_case_finals(const CaseFinals& finals) = 0;
};

}  // namespace kettle
