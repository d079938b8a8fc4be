#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/workers/follow.h"
#include "protocol/job.h"
#include "protocol/record.h"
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
  /// The first that holds only if a fresh worker passes another case.
  std::optional<record::Found> doubted;
  std::vector<std::string> unchecked;
  std::optional<TimeBreakdown> breakdown;
  std::vector<CaseCosts> traced;
  std::vector<SeedTally> seeds;
  std::optional<DryRunTally> tally;
  /// The exception that ended them, if one did.
  std::optional<Outcome> raised;

  bool has(FindingCode code) const {
    return std::ranges::count(findings, code, &Finding::code) > 0;
  }
  bool has_error() const { return std::ranges::any_of(findings, &Finding::is_error); }
};

/// Keeps whatever was found before a crash or a timeout. Throws a `UserError` on Ctrl-C.
Supervised<ProbeResults> supervise_probes(Child& worker, const WaitLimits& limits,
                                          Observer& observer);

}  // namespace kettle
