#include "driver/tune/sweep_step.h"

#include "driver/evaluate/run_command.h"
#include "driver/tune/finals.h"
#include "driver/tune/screening.h"

namespace kettle {

void take_step(const Plan& plan, const SweepStep& step, PointKeeper& keeper, Observer& observer) {
  using enum SweepStep::Kind;
  switch (step.kind) {
    case Describe: return;
    case Screen: return screen(plan, step.points, step.points.size(), keeper, observer);
    case Finals: return hold_finals(plan, step.points, step.had_baseline, keeper, observer);
    case CaseFinals: return hold_case_finals(plan, {step.case_line, step.points}, keeper, observer);
  }
}

Result take_step(const Request& request, const SweepStep& step, PointKeeper& keeper,
                 Observer& observer) {
  return run_command("sweep", request.file, observer, [&](Observer& told, Result& result) {
    const Plan plan = make_plan(request, parse_source(request.file, request.bytes.value_or("")));
    if (step.kind == SweepStep::Kind::Describe) announce(plan, result, told);
    take_step(plan, step, keeper, told);
  });
}

}  // namespace kettle
