#include "driver/tune/compare.h"

#include <algorithm>
#include <list>

#include "driver/evaluate/submission_run.h"
#include "driver/tune/revision.h"
#include "driver/tune/timed_variant.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

/// Twins show how far processes differ by chance. Each takes time to start, so a long list gets
/// fewer.
std::size_t processes_for(std::size_t variants) {
  return std::max<std::size_t>(10 / variants, 2);
}

/// Before this, the processes' spread is itself mostly the rounds' noise.
constexpr std::size_t rounds_to_know_the_spread = 50;

void record_variant(const TimedVariant& timed_variant, const TimedVariant& baseline,
                    const SequentialTest& test, double threshold, Variant& variant) {
  variant = {.file = variant.file, .outcome = timed_variant.outcome(), .speed = Speed::Failed};
  if (!timed_variant.is_sound()) return;
  const bool is_baseline = &timed_variant == &baseline;
  const auto ratio_of = [&](const Turns& turns, const auto& baselines) -> std::optional<Ratio> {
    if (!baseline.is_sound()) return std::nullopt;
    return is_baseline ? Ratio() : test.ratio(turns, baselines());
  };
  variant.score_ns = timed_variant.score_ns();
  variant.ratio = ratio_of(timed_variant.turns(), [&] { return baseline.turns(); });
  variant.speed = variant.ratio ? judge(*variant.ratio, threshold) : Speed::Unclear;
  if (is_baseline) variant.speed = Speed::Baseline;
  for (std::size_t i = 0; i < timed_variant.cases().size(); ++i) {
    const TimedVariant::Case& timed = timed_variant.cases()[i];
    variant.cases.push_back({timed.line, timed.bytes, typical_time(timed.turns), timed.samples_ns,
                             ratio_of(timed.turns, [&] { return baseline.cases()[i].turns; })});
  }
}

bool needs_more_rounds(const Variant& variant, std::size_t rounds) {
  if (variant.speed != Speed::Unclear || !variant.ratio) return false;
  return rounds < rounds_to_know_the_spread || !variant.ratio->is_limited_by_processes;
}

/// Any file may name the board, since many name none.
std::string common_board(const Request& request, const std::vector<Source>& sources) {
  if (!request.board.empty() || !request.task.empty()) return request.board;
  std::string board;
  for (const Source& source : sources) {
    const std::string named = source.directives.board.value_or(board);
    if (!board.empty() && named != board) {
      throw UserError(ExitCode::Usage, "the files name different boards, {} and {}: pass --board",
                      board, named);
    }
    board = named;
  }
  return board;
}

std::vector<Plan> make_plans(Request request, const std::vector<Source>& sources) {
  request.board = common_board(request, sources);
  std::vector<Plan> plans;
  for (const Source& source : sources) {
    request.file = source.path;
    require_native(plans.emplace_back(make_plan(request, source)), "compare");
  }
  const auto is_on_gpu = [](const Plan& plan) { return plan.gpu.has_value(); };
  if (std::ranges::all_of(plans, is_on_gpu) || std::ranges::none_of(plans, is_on_gpu)) return plans;
  if (std::ranges::any_of(plans, &Plan::needs_gpu)) {
    throw UserError(ExitCode::Usage,
                    "host code and CUDA code run on different devices, and cannot be compared");
  }
  request.device = "cpu";  // Python can join host code there.
  return make_plans(request, sources);
}

}  // namespace

FileDigests hold_comparison(std::vector<Plan> plans, const CompareOptions& options,
                            Observer& observer, Comparison& comparison) {
  DeviceLock lock(plans.front().gpu, observer);
  std::list<TimedVariant> owned;
  std::vector<TimedVariant*> variants;
  variants.reserve(plans.size());
  for (Plan& plan : plans) {
    variants.push_back(&owned.emplace_back(std::move(plan), processes_for(plans.size()), observer));
  }
  get_ready(variants, lock, observer);

  comparison.threshold = options.threshold;
  std::mt19937 random(std::random_device{}());
  SequentialTest test(std::max<std::size_t>(variants.size() - 1, 1));
  const Deadline deadline(options.budget_seconds);
  for (bool goes_on = true; goes_on;) {
    play_round(variants, random);
    const std::size_t rounds = ++comparison.rounds;
    observer.on_status(fmt::format("timing: round {}", rounds));
    const bool is_last = rounds >= SequentialTest::least_rounds && deadline.has_passed();
    if (!is_last && !test.is_due(rounds)) continue;
    goes_on = false;
    for (std::size_t i = 0; i < variants.size(); ++i) {
      Variant& variant = comparison.variants.at(i);
      record_variant(*variants[i], *variants.front(), test, options.threshold, variant);
      goes_on |= !is_last && needs_more_rounds(variant, rounds);
    }
    test.advance();
  }
  FileDigests inputs;
  for (const TimedVariant* timed_variant : variants)
    inputs.insert(timed_variant->inputs().begin(), timed_variant->inputs().end());
  return inputs;
}

Result compare(const Request& request, const std::vector<std::string>& files,
               const CompareOptions& options, Observer& observer) {
  return run_command("compare", files.front(), observer, [&](Observer& told, Result& result) {
    Comparison& comparison = result.comparison.emplace();
    const TemporaryFolder scratch;
    std::vector<Source> sources;
    sources.reserve(files.size());
    for (const std::string& file : files) {
      const fs::path folder = scratch.path() / std::to_string(sources.size());
      const auto recalled = options.recalled.find(file);
      sources.push_back(read_source(
          recalled == options.recalled.end() ? resolve_revision(file, folder) : recalled->second));
    }
    std::vector<Plan> plans = make_plans(request, sources);
    announce(plans.front(), result, told);
    for (std::size_t i = 1; i < plans.size(); ++i) {
      for (Finding& warning : upload_warnings(plans[i])) {
        warning.file = files[i];
        result.findings.push_back(warning);
      }
    }
    for (const std::string& file : files) {
      comparison.variants.push_back(
          {.file = file, .outcome = {ExitCode::NotRun, "it was not timed"}});
    }
    result.add_inputs(hold_comparison(std::move(plans), options, told, comparison));
    const auto failed = std::ranges::find(comparison.variants, Speed::Failed, &Variant::speed);
    if (failed == comparison.variants.end()) return;
    result.outcome = {failed->outcome.code, failed->file + ": " + failed->outcome.message};
  });
}

}  // namespace kettle
