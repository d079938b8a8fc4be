#pragma once

#include "harness/loop.h"
#include "harness/submission.h"
#include "harness/task.h"

// Probes call a submission in ways that the board does not, in a worker that gives no verdict.

namespace kettle {

struct Probing {
  const Task& task;
  /// Already loaded.
  Submission& submission;
  Timer& timer;
  at::Device device;
  const RecordSink& report;
};

/// Reports why each case fails, or what is wrong with one that passes.
void examine_cases(const Probing& probing, const std::vector<std::string>& cases);

/// Reports what the case's score should be judged against. Needs a GPU.
void measure_yardsticks(const Probing& probing, const std::string& case_line,
                        std::int64_t flush_bytes);

/// Writes a Chrome trace of some calls, each after a flush, and the code that they ran. Needs a
/// GPU.
void trace_calls(const Probing& probing, const std::string& case_line, std::int64_t flush_bytes,
                 const fs::path& folder);

/// Makes one warm call between the driver's marks for a profiler. Needs a GPU.
void mark_one_call(const Probing& probing, const std::string& case_line, std::int64_t flush_bytes);

/// Reports how each case fares under the board's secret seeds. The last gets half the time.
void try_seeds(const Probing& probing, const std::vector<std::string>& cases,
               const SeedSearch& search);

}  // namespace kettle
