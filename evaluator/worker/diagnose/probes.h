#pragma once

#include <algorithm>
#include <array>

#include "worker/harness/loop/loop.h"
#include "worker/tasks/task.h"

// Probes call a submission in ways that the board does not, in a worker that gives no verdict.

namespace kettle {

struct ProbeContext {
  const Job& job;
  /// Already loaded.
  Task& task;
  Workload& workload;
  Timer& timer;
  at::Device device;
  const RecordSink& report;

  /// Of Kettle's own flush. A trace needs one between its calls even where the board has none.
  std::int64_t flush_bytes() const {
    return std::clamp<std::int64_t>(job.dialect.flush.bytes, 8 << 20, own_flush_bytes);
  }

  void generate(const std::string& case_line) const {
    workload.generate(std::array{job.arguments_of(case_line)});
  }

  /// If the GPU's memory runs out in `work`, blames nothing and reports `what` as unchecked.
  template <typename Work>
  void if_memory_allows(const std::string& what, Work work) const {
    const auto give_up = [&] {
      task.submission().drop_output();
      task.submission().bind({});
      report(record::Suspect{});
      report(record::Unchecked{what + ": out of GPU memory"});
    };
    try {
      work();
    } catch (const c10::OutOfMemoryError&) {
      give_up();
    } catch (const TaskOutOfMemory&) {
      give_up();
    }
  }
};

/// Reports why each of the job's cases fails, or what is wrong with one that passes.
void probe_cases(const ProbeContext& context);

/// Reports what the timed case's score should be judged against. Needs a GPU.
void measure_time_breakdown(const ProbeContext& context);

/// Writes a Chrome trace of some calls on each case, each after a flush, and the code that they
/// ran. Reports what bounds each case. Needs a GPU.
void trace_calls(const ProbeContext& context);

/// Makes one warm call between the driver's marks for a profiler. Needs a GPU.
void mark_one_call(const ProbeContext& context);

/// Reports how each case fares under the board's secret seeds.
void try_seeds(const ProbeContext& context);

/// Reports the legal inputs that it fails, of those that the board's cases leave out.
void try_other_inputs(const ProbeContext& context);

/// Calls the submission as the test phase does, and checks nothing.
void call_on_each_case(const ProbeContext& context);

}  // namespace kettle
