#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver/cli/outputs.h"
#include "result/result.h"

namespace kettle {

/// Sees that no earlier run's verdict is left where this run's should be, however this one ends.
/// It reads the command line for itself, since that may not parse. Nothing here throws.
class OldResults {
 public:
  /// Replaces each with a result that says that the run has not finished.
  explicit OldResults(std::span<const std::string> arguments);

  /// Puts the cause in those that have not been written since.
  void explain(const Outcome& outcome);

 private:
  struct File {
    Output output;
    std::string stamp;
  };

  void replace(File& file) const;

  Result result_;
  std::vector<File> files_;
};

}  // namespace kettle
