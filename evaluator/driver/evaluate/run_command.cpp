#include "driver/evaluate/run_command.h"

#include <algorithm>

#include "driver/check/upload/rules.h"
#include "driver/machine/system.h"
#include "process/interrupt.h"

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
  void on_explaining(const Outcome& outcome) override { next_.on_explaining(outcome); }
  void on_points(std::size_t done, std::size_t total) override { next_.on_points(done, total); }

  void on_notice(const std::string& text) override {
    if (std::ranges::find(notices_, text) != notices_.end()) return;
    notices_.push_back(text);
    next_.on_notice(text);
  }

 private:
  Observer& next_;
  std::vector<std::string>& notices_;
};

}  // namespace

Result run_command(const char* command, const fs::path& file, Observer& observer,
                   const std::function<void(Observer&, Result&)>& work) {
  Result result = {.file = file, .command = command};
  NoticeKeeper keeper(observer, result.notices);
  catch_into(result, [&] { work(keeper, result); });
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  return result;
}

void announce(const Plan& plan, Result& result, Observer& observer) {
  stop_if_interrupted();
  result.source_hash = plan.source.hash;
  result.source = plan.source.bytes;
  result.source_path = plan.source.absolute_path();
  result.is_interpreted = plan.is_interpreted;
  result.inputs.merge(plan.board.spec.paths());
  result.board = plan.board.name;
  result.device = plan.device_name();
  result.engine = plan.is_official ? "official" : "native";
  result.secret_seed = plan.request.secret_seed;
  result.ranking = plan.board.ranking();
  result.has_board_cases = plan.request.cases.empty();
  result.times_a_test_case = plan.times_what_fits() && plan.benchmarks_that_fit().empty();
  result.has_small_flush = plan.has_small_flush;
  result.system = describe_system(plan.survey, plan.gpu ? &*plan.gpu : nullptr);
  observer.on_start(result);
  for (const std::string& notice : plan.notices) observer.on_notice(notice);
  append(result.findings, upload_warnings(plan));
}

Findings upload_warnings(const Plan& plan) {
  if (plan.request.is_check || plan.source.language == Language::Library) return {};
  return warn_of_refusal({plan.source.path, *plan.source.bytes, plan.request.board}, plan.board);
}

}  // namespace kettle
