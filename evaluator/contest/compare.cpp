#include "contest/compare.h"

#include <algorithm>
#include <list>

#include "contest/entrant.h"
#include "contest/revision.h"
#include "review/session.h"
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

void record_variant(const Entrant& entrant, const Entrant& baseline, const Looks& looks,
                    double threshold, Variant& variant) {
  variant = {.file = variant.file, .outcome = entrant.outcome(), .standing = Standing::Failed};
  if (!entrant.is_sound()) return;
  const bool is_baseline = &entrant == &baseline;
  const auto ratio_of = [&](const Turns& turns, const auto& baselines) -> std::optional<Ratio> {
    if (!baseline.is_sound()) return std::nullopt;
    return is_baseline ? Ratio() : looks.ratio(turns, baselines());
  };
  variant.score_ns = entrant.score_ns();
  variant.ratio = ratio_of(entrant.turns(), [&] { return baseline.turns(); });
  variant.standing = variant.ratio ? judge(*variant.ratio, threshold) : Standing::Unclear;
  if (is_baseline) variant.standing = Standing::Baseline;
  for (std::size_t i = 0; i < entrant.cases().size(); ++i) {
    const Entrant::Case& timed = entrant.cases()[i];
    variant.cases.push_back({timed.line, timed.bytes, typical_time(timed.turns), timed.samples_ns,
                             ratio_of(timed.turns, [&] { return baseline.cases()[i].turns; })});
  }
}

bool needs_more_rounds(const Variant& variant, std::size_t rounds) {
  if (variant.standing != Standing::Unclear || !variant.ratio) return false;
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

FileDigests hold_comparison(std::vector<Plan> plans, const Stakes& stakes, Observer& observer,
                            Comparison& comparison) {
  DeviceLock lock(plans.front().gpu, observer);
  std::list<Entrant> owned;
  std::vector<Entrant*> entrants;
  entrants.reserve(plans.size());
  for (Plan& plan : plans) {
    entrants.push_back(&owned.emplace_back(std::move(plan), processes_for(plans.size()), observer));
  }
  get_ready(entrants, lock, observer);

  comparison.threshold = stakes.threshold;
  std::mt19937 random(std::random_device{}());
  Looks looks(std::max<std::size_t>(entrants.size() - 1, 1));
  const Deadline deadline(stakes.budget_seconds);
  for (bool goes_on = true; goes_on;) {
    play_round(entrants, random);
    const std::size_t rounds = ++comparison.rounds;
    observer.on_status(fmt::format("timing: round {}", rounds));
    const bool is_last = rounds >= Looks::least_rounds && deadline.has_passed();
    if (!is_last && !looks.is_due(rounds)) continue;
    goes_on = false;
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      Variant& variant = comparison.variants.at(i);
      record_variant(*entrants[i], *entrants.front(), looks, stakes.threshold, variant);
      goes_on |= !is_last && needs_more_rounds(variant, rounds);
    }
    looks.advance();
  }
  FileDigests inputs;
  for (const Entrant* entrant : entrants)
    inputs.insert(entrant->inputs().begin(), entrant->inputs().end());
  return inputs;
}

Result compare(const Request& request, const std::vector<std::string>& files, const Stakes& stakes,
               Observer& observer) {
  Result result = {.file = files.front(), .command = "compare"};
  Comparison& comparison = result.comparison.emplace();
  NoticeKeeper keeper(observer, result.notices);
  catch_into(result, [&] {
    const TemporaryFolder scratch;
    std::vector<Source> sources;
    sources.reserve(files.size());
    for (const std::string& file : files) {
      const fs::path folder = scratch.path() / std::to_string(sources.size());
      sources.push_back(read_source(resolve_revision(file, folder)));
    }
    std::vector<Plan> plans = make_plans(request, sources);
    announce(plans.front(), result, keeper);
    for (const std::string& file : files) {
      comparison.variants.push_back(
          {.file = file, .outcome = {ExitCode::NotRun, "it was not timed"}});
    }
    result.add_inputs(hold_comparison(std::move(plans), stakes, keeper, comparison));
    const auto failed =
        std::ranges::find(comparison.variants, Standing::Failed, &Variant::standing);
    if (failed == comparison.variants.end()) return;
    result.outcome = {failed->outcome.code, failed->file + ": " + failed->outcome.message};
  });
  return result;
}

void require_native(const Plan& plan, const char* command) {
  if (!plan.is_official) return;
  throw UserError(ExitCode::Usage, "{} needs Kettle's own harness, which cannot run {}: {}",
                  command, plan.board.name, plan.board.why_official());
}

}  // namespace kettle
