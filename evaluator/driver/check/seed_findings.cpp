#include "driver/check/seed_findings.h"

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

constexpr double tolerable_risk = 0.01;
constexpr double thin_share = 0.5;

}  // namespace

std::optional<Finding> judge_seeds(const SeedRisk& risk) {
  const SeedTally& worst = risk.worst();
  if (worst.failed > 0) {
    return Finding{
        .code = "seed-failure",
        .severity = risk.per_upload() > tolerable_risk ? Severity::Error : Severity::Warning,
        .message = fmt::format("this case fails for {} of {}, so about {} of uploads would fail "
                               "the secret run and never be ranked",
                               worst.failed, counted(worst.tried, "secret seed"),
                               percent(risk.per_upload())),
        .fix =
            "replay the seed. Rounding needs a wider accumulator; anything else is a bug that "
            "the public inputs miss",
        .case_line = worst.case_line,
        .replay = risk.replay};
  }
  if (worst.worst_share <= thin_share) return std::nullopt;
  return Finding{
      .code = "thin-margin",
      .severity = Severity::Warning,
      .message = fmt::format("the worst of {} uses {} of the tolerance",
                             counted(worst.tried, "secret seed"), percent(worst.worst_share)),
      .fix =
          "accumulate in a wider type, or try more seeds with --seeds. A pass holds "
          "only for this GPU, since another may round differently",
      .case_line = worst.case_line,
      .replay = risk.replay};
}

}  // namespace kettle
