#include "driver/check/seed_findings.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "driver/evaluate/replay.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double tolerable_risk = 0.01;
constexpr double thin_share = 0.5;

/// How many seeds an upload's secret run tries this case on.
int draws_in_an_upload(const std::string& line, const Board& board, const PhaseResult& ranked) {
  const auto timed = std::ranges::find(ranked.cases, line, &CaseResult::line);
  const auto& dialect = board.dialect;
  if (!dialect || timed == ranked.cases.end()) return 1;
  if (dialect->clock == Dialect::Clock::Graph) return 1 + rechecks_of_a_graph;
  if (dialect->leaderboard.recheck == Recheck::NewInputs) {
    return 1 + timed->statistics.value_or(Statistics()).runs;
  }
  return board.inputs_in_a_sample(line);
}

Finding fails_after_other_calls(const SeedTally& tally, const std::string& replay) {
  return {.code = "nondeterministic",
          .message = fmt::format(
              "it fails {} of {} in a row, yet passes the first of those in a fresh process",
              tally.failed, counted(tally.tried, "secret seed")),
          .fix = "look for state that builds up over many calls, and for a rare race",
          .case_line = tally.case_line,
          .replay = replay};
}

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

std::vector<double> weigh_cases(std::span<const std::string> lines, const Board& board,
                                const PhaseResult& ranked) {
  std::vector<double> weights(lines.size());
  // Each case adds its draws over its seeds to the bound.
  std::ranges::transform(lines, weights.begin(), [&](const std::string& line) {
    return std::sqrt(draws_in_an_upload(line, board, ranked));
  });
  return weights;
}

void weigh_seeds(SubmissionRun& run, const std::vector<SeedTally>& tallies,
                 std::size_t case_count) {
  const Plan& plan = run.plan();
  SeedRisk& risk = run.result().seeds.emplace();
  risk.is_partial = tallies.size() < case_count;
  for (const SeedTally& tally : tallies) {
    risk.cases.push_back(
        {tally, draws_in_an_upload(tally.case_line, plan.board, run.result().phases.back())});
  }
  const SeedTally& worst = risk.worst();
  const auto check_again = [&](std::optional<std::int64_t> secret_seed, std::int64_t seeds) {
    return fmt::format("{} --seeds {}",
                       replay_command(plan.request, "check", {worst.case_line}, secret_seed),
                       seeds);
  };
  const std::string as_run =
      case_as_run(worst.case_line, plan.board.case_rules(), worst.worst_secret_seed);
  if (worst.failed > 0 && run.passes_alone(as_run)) {
    risk.replay = check_again(plan.request.secret_seed, worst.tried);
    run.add(fails_after_other_calls(worst, risk.replay));
    return;
  }
  risk.replay = replay_command(plan.request, "test", {worst.case_line}, worst.worst_secret_seed);
  if (auto finding = judge_seeds(risk)) {
    if (worst.failed == 0) finding->replay = check_again(worst.worst_secret_seed, 1);
    run.add(*finding);
  }
}

}  // namespace kettle
