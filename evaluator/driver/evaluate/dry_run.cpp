#include "driver/evaluate/dry_run.h"

#include "driver/evaluate/local_limits.h"

namespace kettle {
namespace {

Plan without_gpu(Plan plan) {
  plan.gpu.reset();
  plan.shortfall.clear();
  plan.is_dry_run = true;
  return plan;
}

}  // namespace

bool DryRun::adds_to(const Plan& plan) {
  if (plan.runs_on_target() || !plan.board.runs_natively()) return false;
  if (!plan.target.empty() && !find_board_gpu(plan.target)) return false;
  if (plan.source.language == Language::Cuda) return plan.gpu && plan.shortfall.empty();
  return plan.source.language == Language::Python;
}

DryRun::DryRun(const Plan& plan, Observer& observer)
    : plan_(without_gpu(plan)), engine_(plan_, observer, 1) {}

ProbeResults DryRun::run(std::vector<std::string> cases) {
  ProbeResults found;
  if (plan_.source.is_compiled()) {
    const PhaseResult built = engine_.get_built();
    if (built.outcome.code == ExitCode::NotRun) {
      found.tally = {.kernels = 1, .built_kernels = built.compilation ? 1 : 0};
    } else {
      found.raised = {built.outcome.code,
                      fmt::format("for {}, {}", plan_.stand_in().model, built.outcome.message)};
    }
  } else {
    const double seconds = plan_.request.timeout_seconds.value_or(patient_build_seconds);
    found = engine_.dry_run(std::move(cases), seconds);
  }
  if (const auto limit =
          found.raised ? find_local_limit(plan_, found.raised->message) : std::nullopt) {
    found.raised.reset();
    found.unchecked.push_back(fmt::format("its build for {}: {}", plan_.stand_in().model, *limit));
  }
  return found;
}

}  // namespace kettle
