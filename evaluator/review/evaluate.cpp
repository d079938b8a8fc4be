#include "review/evaluate.h"

#include <algorithm>

#include "process/interrupt.h"
#include "review/check.h"
#include "review/explain.h"

namespace kettle {
namespace {

/// Keeps each notice in the result, and passes it on only once.
class NoticeKeeper final : public Observer {
 public:
  NoticeKeeper(Observer& next, std::vector<std::string>& notices)
      : next_(next), notices_(notices) {}

  void on_start(const Result& result) override { next_.on_start(result); }
  void on_secret_run(std::int64_t seed) override { next_.on_secret_run(seed); }
  void on_status(const std::string& text) override { next_.on_status(text); }
  void on_case(Phase phase, const CaseResult& result) override { next_.on_case(phase, result); }

  void on_notice(const std::string& text) override {
    if (std::ranges::find(notices_, text) != notices_.end()) return;
    notices_.push_back(text);
    next_.on_notice(text);
  }

 private:
  Observer& next_;
  std::vector<std::string>& notices_;
};

void run_mode(const Request& request, Observer& observer, Evaluation& evaluation) {
  Result& result = evaluation.result;
  Session session(make_plan(request), request.phases.size(), observer, evaluation);
  session.run_phases(result.phases, session.plan().seed());
  if (result.outcome.passed() || !request.explains) return;
  try {
    explain_failure(session, result.phases.back(), session.plan().seed());
  } catch (const std::exception& error) {  // The verdict stands, whatever becomes of its cause.
    if (was_interrupted()) throw;
    result.unchecked.push_back(fmt::format("the cause of the failure: {}", error.what()));
  }
}

}  // namespace

Evaluation evaluate(const Request& request, Observer& observer) {
  Evaluation evaluation = {.result = {.file = request.file, .is_check = request.is_check}};
  Result& result = evaluation.result;
  NoticeKeeper keeper(observer, result.notices);
  catch_into(result,
             [&] { (request.is_check ? run_check : run_mode)(request, keeper, evaluation); });
  if (request.is_check) judge_check(result);
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  return evaluation;
}

}  // namespace kettle
