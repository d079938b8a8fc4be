#pragma once

#include "review/session.h"

namespace kettle {

/// `kettle check`: the upload rules, the board's public and secret runs, then the probes.
/// Leaves the outcome as the board's own; `judge_check` then weighs the findings.
void run_check(const Request& request, Observer& observer, Result& result);

/// A refusal comes before a failure, and a failure before an error that the board would miss.
void judge_check(Result& result);

}  // namespace kettle
