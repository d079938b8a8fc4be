#pragma once

#include <optional>
#include <string>

#include "result/finding.h"
#include "worker/diagnose/guarded_call.h"

namespace kettle {

struct Staleness {
  Finding finding;
  /// Otherwise the next seed is wrong at any address, and may be so in a fresh process too.
  bool is_proven = true;
};

/// Puts the next seed's data where the last call, on `old`, had its inputs, and then somewhere
/// else.
std::optional<Staleness> find_stale_result(GuardedCaller& caller, const ProbeInput& old);

Finding stale_result(const std::string& message);

}  // namespace kettle
