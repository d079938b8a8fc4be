#include <unistd.h>

#include "worker/diagnose/probes.h"

namespace kettle {

void call_on_each_case(const ProbeContext& context) {
  context.report(record::Activity{"listing the Triton kernels that it needs"});
  for (const std::string& line : context.job.cases) {
    try {
      const Arguments arguments = context.job.arguments_of(line);
      context.workload.generate({&arguments, 1});
      // With its kernels skipped it works on garbage, and could wait for ever for a result.
      constexpr unsigned longest_call_seconds = 10;
      alarm(longest_call_seconds);
      context.workload.call_on_clones();
      context.timer.synchronize();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next case may do better.
    }
    alarm(0);
    context.workload.drop_everything();
  }
}

}  // namespace kettle
