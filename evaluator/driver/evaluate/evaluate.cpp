#include "driver/evaluate/evaluate.h"

#include "driver/evaluate/explain.h"
#include "process/interrupt.h"

namespace kettle {
namespace {

void run_mode(const Request& request, Observer& observer, Result& result) {
  SubmissionRun run(make_plan(request, read_source(request.file)), request.phases.size(), observer,
                    result);
  run.run_phases(result.phases, run.plan().seed());
  if (request.wants_floor && result.score() && run.plan().gpu && run.can_probe()) {
    run.measure_time_breakdown();
  }
  if (result.outcome.passed() || !request.explains) return;
  try {
    explain_failure(run, result.phases.back(), run.plan().seed());
  } catch (const std::exception& error) {  // The verdict stands, whatever becomes of its cause.
    if (was_interrupted()) throw;
    result.unchecked.push_back(fmt::format("the cause of the failure: {}", error.what()));
  }
}

}  // namespace

Result evaluate(const Request& request, Observer& observer) {
  return run_command(name_of(request.phases.back()), request.name(), observer,
                     std::bind_front(run_mode, request));
}

}  // namespace kettle
