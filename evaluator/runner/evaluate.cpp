#include "runner/evaluate.h"

#include <algorithm>

#include "process/interrupt.h"
#include "runner/engine.h"
#include "runner/system.h"

namespace kettle {
namespace {

/// Keeps each notice in the result, and passes it on only once.
class NoticeKeeper final : public Observer {
 public:
  NoticeKeeper(Observer& next, std::vector<std::string>& notices)
      : next_(next), notices_(notices) {}

  void on_start(const Result& result) override { next_.on_start(result); }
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

void describe(const Plan& plan, Result& result) {
  result.source_hash = plan.source.hash;
  result.board = plan.board.name;
  result.device = plan.device_name();
  result.engine = plan.is_official ? "official" : "native";
  result.secret_seed = plan.request.secret_seed;
  result.ranking = plan.board.spec.ranking;
  result.has_board_cases = plan.request.cases.empty();
  result.system = describe_system(plan.survey, plan.gpu ? &*plan.gpu : nullptr);
}

void run(const Request& request, Observer& observer, Evaluation& evaluation) {
  Result& result = evaluation.result;
  const Plan plan = make_plan(request);
  if (was_interrupted()) throw UserError(ExitCode::Interrupted, "interrupted");
  describe(plan, result);
  observer.on_start(result);
  for (const std::string& notice : plan.notices) observer.on_notice(notice);

  const auto engine =
      (plan.is_official ? make_official_engine : make_native_engine)(plan, observer);
  for (const Phase phase : request.phases) {
    result.outcome = result.phases.emplace_back(engine->run(phase)).outcome;
    evaluation.dependencies = engine->dependencies();
    if (!result.outcome.passed()) return;
  }
}

}  // namespace

Evaluation evaluate(const Request& request, Observer& observer) {
  Evaluation evaluation = {.result = {.file = request.file}};
  NoticeKeeper keeper(observer, evaluation.result.notices);
  try {
    run(request, keeper, evaluation);
  } catch (const UserError& error) {
    evaluation.result.outcome = {error.code(), error.what()};
  } catch (const std::exception& error) {
    evaluation.result.outcome = {ExitCode::Error, error.what()};
  }
  return evaluation;
}

}  // namespace kettle
