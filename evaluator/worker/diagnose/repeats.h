#pragma once

#include <optional>

#include "result/finding.h"
#include "worker/diagnose/probe_input.h"
#include "worker/harness/loop/timer.h"

// What only a run of plain calls shows, as in a timed phase. Both need a case that it gets right.

namespace kettle {

/// Holds one result through the rest of a sample of this many calls.
std::optional<Finding> find_reused_output(Submission& submission, Timer& timer,
                                          const ProbeInput& input, int calls_in_a_sample);

/// Compares the torch operations of a call on new data with those of the same call again.
std::optional<Finding> find_remembered_result(Submission& submission, Timer& timer,
                                              const ProbeInput& input);

}  // namespace kettle
