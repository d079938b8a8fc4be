#pragma once

#include "driver/evaluate/submission_run.h"

namespace kettle {

/// `kettle check`: the upload rules, the board's public and secret runs, then the probes.
Result check(Request request, Observer& observer);

}  // namespace kettle
