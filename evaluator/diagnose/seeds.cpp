#include <cmath>
#include <random>

#include <ATen/ops/empty_like.h>

#include "diagnose/probes.h"
#include "diagnose/problem.h"
#include "process/deadline.h"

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

Solved solve_before_calling(const Task& task, const Values& values, at::Device device) {
  if (task.solve_quickly) {
    if (auto solved = task.solve_quickly(values, device)) return std::move(*solved);
  }
  Inputs inputs = task.generate(values, device);
  Inputs own = inputs;
  own.back() = at::empty_like(own.back());
  return {std::move(inputs), task.run_reference(own)};
}

/// The answer is worked out first, which saves the board's copy of the inputs.
SeedOutcome try_seed(const Probing& probing, const Task& task, const Arguments& arguments) {
  const auto [inputs, expected] =
      solve_before_calling(task, task.validate(arguments), probing.device);
  const auto tolerance = task.tolerance ? std::optional(task.tolerance(inputs)) : std::nullopt;
  probing.submission.bind(inputs);
  probing.submission.call();
  const Output output = probing.submission.output();
  probing.submission.drop_output();
  probing.submission.bind({});

  const auto* received = std::get_if<at::Tensor>(&output);
  if (!received || (tolerance && received->sizes() != expected.sizes())) return {};
  const double share = tolerance ? share_of_tolerance(*received, expected, *tolerance) : 0;
  const bool is_clear = tolerance && share < clearly_within;
  return {is_clear || list_mismatches(*received, expected, tolerance).empty(), share};
}

SeedOutcome try_seed(const Probing& probing, OwnTask& task, const Arguments& arguments) {
  const std::unique_ptr<OwnCase> posed = task.generate(arguments);
  posed->pose();
  probing.submission.bind(clone(posed->tensors()));
  probing.submission.call();
  const Judgement judgement = posed->judge();
  probing.submission.drop_output();
  probing.submission.bind({});

  SeedOutcome outcome = {judgement.verdict.passed()};
  for (const auto& [received, expected, tolerance] : judgement.compared) {
    if (!tolerance || received.sizes() != expected.sizes()) continue;
    outcome.share = std::max(outcome.share, share_of_tolerance(received, expected, *tolerance));
  }
  return outcome;
}

template <typename AnyTask>
SeedTally try_case(const Probing& probing, AnyTask& task, const std::string& line, double seconds,
                   std::mt19937& secrets) {
  const SeedSearch& search = probing.job.seeds;
  SeedTally tally = {.case_line = line};
  const Stopwatch stopwatch;
  do {
    const auto secret = static_cast<std::int64_t>(secrets() >> 1);
    const auto [passed, share] =
        try_seed(probing, task, case_arguments(line, probing.job.dialect.cases, secret));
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

template <typename AnyTask>
void try_cases(const Probing& probing, AnyTask& task) {
  const std::vector<std::string>& cases = probing.job.cases;
  const SeedSearch& search = probing.job.seeds;
  std::mt19937 secrets(search.start);
  const Stopwatch stopwatch;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    probing.report(record::Activity{fmt::format("trying seeds on '{}'", cases[i])});
    const bool is_last = i + 1 == cases.size();
    const double seconds = is_last ? search.seconds - stopwatch.seconds()
                                   : search.seconds / 2 / static_cast<double>(cases.size() - 1);
    probing.report(record::SeedsTried{try_case(probing, task, cases[i], seconds, secrets)});
  }
}

}  // namespace

void try_seeds(const Probing& probing, const Task& task) {
  try_cases(probing, task);
}

void try_seeds(const Probing& probing, OwnTask& task) {
  try_cases(probing, task);
}

}  // namespace kettle
