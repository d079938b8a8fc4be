#pragma once

#include <functional>

#include "harness/subject.h"
#include "harness/timer.h"
#include "result/record.h"
#include "spec/job.h"

namespace kettle {

using RecordSink = std::function<void(const Record&)>;

/// Runs the job's phase as the board's eval script does, and reports each case as it ends.
void run_phase(const Job& job, Subject& subject, Timer& timer, const RecordSink& report);

}  // namespace kettle
