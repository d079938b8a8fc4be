#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/evaluate/submission_run.h"

namespace kettle {

/// Adds the cause of `failed`, a phase that did not pass under `seed`, to the run's findings.
/// The cases in `also` are probed with those that failed.
///
/// A build error, an exception or a timeout is its own explanation, and gets nothing.
void explain_failure(SubmissionRun& run, const PhaseResult& failed,
                     std::optional<std::int64_t> seed, const std::vector<std::string>& also = {});

/// A phase's case lines, with `seed` mixed in.
std::vector<std::string> cases_as_run(const Plan& plan, Phase phase,
                                      std::optional<std::int64_t> seed);

}  // namespace kettle
