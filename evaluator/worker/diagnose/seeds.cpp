#include <cmath>
#include <numeric>
#include <random>
#include <span>

#include "process/deadline.h"
#include "worker/diagnose/probe_input.h"
#include "worker/diagnose/probes.h"

namespace kettle {
namespace {

/// Enough to bound the risk from a case that an upload runs once. See `SeedRisk`.
constexpr std::int64_t most_seeds_in_budget = 5000;

/// Below this share of the tolerance, no difference in rounding could make the board's checker
/// fail.
constexpr double clearly_within = 0.9;

struct SeedOutcome {
  bool passed = false;
  double share = 0;
};

SeedOutcome try_seed(Task& task, const Arguments& arguments) {
  const std::unique_ptr<Case> drawn = task.make_case(arguments);
  Submission& submission = task.submission();
  drawn->bind(drawn->tensors_for_one_call());
  submission.call();
  const Judgement judgement = drawn->judge_last_call();
  submission.drop_output();
  submission.bind({});

  double share = 0;
  bool is_clear = !judgement.verdict;
  for (const auto& [received, expected, tolerance, index] : judgement.compared) {
    const bool is_measurable = tolerance && received.sizes() == expected.sizes();
    if (is_measurable) share = std::max(share, share_of_tolerance(received, expected, *tolerance));
    is_clear &= is_measurable && share < clearly_within;
  }
  return {is_clear || judgement.passed(), share};
}

SeedTally try_case(const ProbeContext& context, const std::string& line, double seconds,
                   std::mt19937& secrets) {
  const SeedSearch& search = context.job.seeds;
  SeedTally tally = {.case_line = line};
  const Stopwatch stopwatch;
  do {
    const auto drawn = static_cast<std::int64_t>(secrets() >> 1);
    const std::int64_t secret = tally.tried == 0 ? search.first.value_or(drawn) : drawn;
    const auto [passed, share] =
        try_seed(context.task, case_arguments(line, context.job.dialect.cases, secret));
    if (tally.failed == 0 && (!passed || share >= tally.worst_share)) {
      tally.worst_secret_seed = secret;
    }
    if (std::isfinite(share)) tally.worst_share = std::max(tally.worst_share, share);
    tally.failed += passed ? 0 : 1;
    ++tally.tried;
    tally.seconds = stopwatch.seconds();
  } while (tally.tried < search.count.value_or(most_seeds_in_budget) && tally.seconds < seconds);
  return tally;
}

}  // namespace

void try_seeds(const ProbeContext& context) {
  const std::vector<std::string>& cases = context.job.cases;
  const SeedSearch& search = context.job.seeds;
  std::mt19937 secrets(search.start);
  const Stopwatch stopwatch;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    context.report(record::Activity{fmt::format("trying seeds on '{}'", cases[i])});
    const std::span to_come = std::span(search.weights).subspan(i);
    const double seconds = (search.seconds - stopwatch.seconds()) * to_come.front() /
                           std::reduce(to_come.begin(), to_come.end());
    context.if_memory_allows(fmt::format("other seeds on '{}'", cases[i]), [&] {
      context.report(record::SeedsTried{try_case(context, cases[i], seconds, secrets)});
    });
  }
}

}  // namespace kettle
