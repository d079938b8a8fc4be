#pragma once

#include <functional>

#include "protocol/job.h"
#include "protocol/record.h"
#include "worker/harness/loop/timer.h"
#include "worker/harness/loop/workload.h"

namespace kettle {

using RecordSink = std::function<void(const Record&)>;

/// Runs the job's phase as the board's eval script does, and reports each case as it ends.
void run_phase(const Job& job, Workload& workload, Timer& timer, const RecordSink& report);

}  // namespace kettle
