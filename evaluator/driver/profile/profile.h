#pragma once

#include "driver/plan/request.h"
#include "result/observer.h"

namespace kettle {

struct ProfileOptions {
  bool with_sass = false;
  bool with_ncu = false;
};

struct Profiled {
  Result result;
  /// The bytes of Nsight Compute's report, if one was made.
  std::string ncu_report;
};

/// `kettle profile`: the benchmark phase, and then where each case's time goes. Whatever goes
/// wrong, the result says so.
Profiled profile(const Request& request, const ProfileOptions& options, Observer& observer);

}  // namespace kettle
