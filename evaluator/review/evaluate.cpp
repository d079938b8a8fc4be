#include "review/evaluate.h"

#include <algorithm>

#include "process/interrupt.h"
#include "review/check.h"
#include "review/explain.h"

namespace kettle {
namespace {

void run_mode(const Request& request, Observer& observer, Result& result) {
  Session session(make_plan(request, read_source(request.file)), request.phases.size(), observer,
                  result);
  session.run_phases(result.phases, session.plan().seed());
  if (request.wants_floor && result.score() && session.plan().gpu && session.can_probe()) {
    session.measure_yardsticks();
  }
  if (result.outcome.passed() || !request.explains) return;
  try {
    explain_failure(session, result.phases.back(), session.plan().seed());
  } catch (const std::exception& error) {  // The verdict stands, whatever becomes of its cause.
    if (was_interrupted()) throw;
    result.unchecked.push_back(fmt::format("the cause of the failure: {}", error.what()));
  }
}

}  // namespace

Result evaluate(const Request& request, Observer& observer) {
  Result result = {.file = request.file,
                   .command = request.is_check ? "check" : name_of(request.phases.back())};
  NoticeKeeper keeper(observer, result.notices);
  catch_into(result, [&] { (request.is_check ? run_check : run_mode)(request, keeper, result); });
  if (request.is_check) judge_check(result);
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  return result;
}

}  // namespace kettle
