#pragma once

#include <optional>
#include <string>
#include <vector>

#include "result/observer.h"
#include "runner/follow.h"
#include "spec/job.h"

namespace kettle {

template <typename Product>
struct Supervised {
  Product result;
  /// See `JobEnd`.
  std::optional<std::string> needs_cold_start;
  FileDigests files_read;
};

/// Builds a phase's result from the records of a worker that has been sent `job`.
Supervised<PhaseResult> supervise_phase(Child& worker, const Job& job, const Patience& patience,
                                        Observer& observer);

/// What a worker's probes found.
struct Probed {
  /// One of each cause and severity, told by its smallest case.
  Findings findings;
  std::vector<std::string> unchecked;
  std::optional<Yardsticks> yardsticks;
  std::vector<SeedTally> seeds;
};

/// Keeps whatever was found before a crash or a timeout. Throws a `UserError` on Ctrl-C.
Supervised<Probed> supervise_probes(Child& worker, const Patience& patience, Observer& observer);

}  // namespace kettle
