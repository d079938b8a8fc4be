#pragma once

#include <string>
#include <vector>

#include "driver/workers/native_engine.h"

namespace kettle {

/// Builds a submission for the GPU that it is for, which this machine need not have. A Python file
/// is called on tensors without data for that.
class DryRun {
 public:
  /// Whether a plan's own run leaves something for one to find.
  static bool adds_to(const Plan& plan);

  /// Sets its worker starting.
  DryRun(const Plan& plan, Observer& observer);
  DryRun(const DryRun&) = delete;
  DryRun& operator=(const DryRun&) = delete;

  /// `raised` is set only for an error that the board would meet too.
  ProbeResults run(std::vector<std::string> cases);

  const FileDigests& inputs() const { return engine_.inputs(); }

 private:
  Plan plan_;
  NativeEngine engine_;
};

}  // namespace kettle
