#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/workers/follow.h"
#include "protocol/job.h"
#include "result/observer.h"

namespace kettle {

template <typename Product>
struct Supervised {
  Product result;
  /// See `JobEnd`.
  std::optional<std::string> needs_cold_start;
  FileDigests files_read;
};

/// Builds a phase's result from the records of a worker that has been sent `job`.
Supervised<PhaseResult> supervise_phase(Child& worker, const Job& job, const WaitLimits& limits,
                                        Observer& observer);

/// What a worker's probes found.
struct ProbeResults {
  /// One of each cause and severity, told by its smallest case.
  Findings findings;
  std::vector<std::string> unchecked;
  std::optional<TimeBreakdown> breakdown;
  std::vector<SeedTally> seeds;
  std::optional<DryRunTally> tally;
  /// The exception that ended them, if one did.
  std::optional<Outcome> raised;
};

/// Keeps whatever was found before a crash or a timeout. Throws a `UserError` on Ctrl-C.
Supervised<ProbeResults> supervise_probes(Child& worker, const WaitLimits& limits,
                                          Observer& observer);

}  // namespace kettle
