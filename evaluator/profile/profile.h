#pragma once

#include "result/observer.h"
#include "runner/request.h"

namespace kettle {

struct ProfileOptions {
  bool with_sass = false;
  bool with_ncu = false;
  /// For Nsight Compute's report. Empty for the file's name with .ncu-rep, in the working folder.
  fs::path ncu_report;
};

/// `kettle profile`: the benchmark phase, and then where its last case's time goes. Whatever goes
/// wrong, the result says so.
Result profile(const Request& request, const ProfileOptions& options, Observer& observer);

}  // namespace kettle
