#include "driver/plan/shortfall.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "boards/needs.h"
#include "driver/check/upload/rules.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr int blackwell_major = 10;

/// Beside a flush there must be room for a CUDA context and a case.
constexpr std::int64_t room_beside_flush = std::int64_t{2} << 30;

bool flush_fits(const Plan& plan, const Needs& needs) {
  if (!plan.gpu || needs.flush_bytes <= own_flush_bytes || plan.has_small_flush) return true;
  return std::ranges::none_of(plan.request.phases, is_timed) ||
         std::cmp_less_equal(needs.flush_bytes + room_beside_flush, plan.gpu->memory_bytes);
}

std::string find_other_architecture(const Plan& plan) {
  if (!plan.gpu || plan.runs_on_target() || plan.source.language == Language::Library) return {};
  const BoardGpu target = plan.stand_in();
  if (!builds_only_for({plan.source.path, plan.source.text}, target.capability,
                       {plan.gpu->major, plan.gpu->minor})) {
    return {};
  }
  return fmt::format("it is for {}, and its flags give no code that this {} can run", target.model,
                     plan.gpu->name);
}

}  // namespace

std::string find_shortfall(const Plan& plan, const std::vector<std::string>& missing_packages) {
  const Needs needs = needs_of(plan.board);
  const Needs unmet = {
      .blackwell = needs.blackwell && (!plan.gpu || plan.gpu->major < blackwell_major),
      .amd = needs.amd,
      .gpus = needs.gpus > std::ssize(plan.survey.gpus) ? needs.gpus : 1,
      .flush_bytes = flush_fits(plan, needs) ? 0 : needs.flush_bytes};

  std::vector<std::string> lacking = unmet.describe();
  // The cross-entropy script would report the lack as a wrong result.
  if (lacking.empty() && !plan.gpu && plan.board.dialect && !plan.board.runs_natively()) {
    lacking.emplace_back("a GPU");
  }
  const bool lacks_hardware = !lacking.empty();
  for (const std::string& name : missing_packages) lacking.push_back("the Python module " + name);
  if (lacking.empty()) return find_other_architecture(plan);

  std::string text = fmt::format("{} needs {}", plan.board.name, fmt::join(lacking, " and "));
  if (!lacks_hardware) return text + ", which is not installed";
  if (!plan.gpu) return text + ", and there is no GPU here";
  text +=
      fmt::format(". This machine has {} × {}, with {}", plan.survey.gpus.size(), plan.gpu->name,
                  binary_size(static_cast<std::int64_t>(plan.gpu->memory_bytes)));
  if (lacking.size() == 1 && unmet.flush_bytes > 0 && !plan.is_official) {
    text += ". Pass --small-flush to time it anyway, for a score that is not the board's";
  }
  return text;
}

}  // namespace kettle
