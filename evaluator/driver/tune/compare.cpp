#include "driver/tune/compare.h"

#include <algorithm>

#include "driver/evaluate/explain.h"
#include "driver/tune/revision.h"
#include "driver/tune/status_only.h"
#include "process/interrupt.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

/// What `kettle test` would find on the case that it failed.
Findings explain(Plan plan, const Failure& failure, Observer& observer) {
  if (failure.case_line.empty()) return {};
  plan.request.cases = {failure.case_line};
  plan.request.small_flush = plan.has_small_flush;
  PhaseResult failed = {.phase = failure.phase,
                        .outcome = failure.outcome,
                        .run = ProgramRun{.exit_code = failure.exit_code},
                        .checker_raised = failure.checker_raised};
  if (failure.outcome.reached_verdict()) {
    failed.cases.push_back({failure.case_line, Verdict::failure(failure.outcome.message)});
  }
  StatusOnly quiet(observer);
  Result result = run_command("compare", plan.source.path, quiet, [&](Observer& told, Result& own) {
    SubmissionRun run(std::move(plan), 1, told, own);
    own.findings.clear();
    run.native().get_built();
    explain_failure(run, failed, run.plan().seed());
  });
  stop_if_interrupted();
  return std::move(result.findings);
}

void add_findings(Findings findings, Variant& variant, Result& result) {
  for (Finding& finding : findings) {
    if (finding.file.empty()) finding.file = variant.file;
  }
  append(result.findings, findings);
  append(variant.findings, findings);
}

fs::path place_of(const std::string& name, const CompareOptions& options, const fs::path& scratch) {
  if (options.recalled.contains(name)) return options.recalled.at(name);
  if (options.revisions.contains(name)) return options.revisions.at(name);
  return resolve_revision(name, scratch);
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

Result compare(const Request& request, const std::vector<std::string>& files,
               const CompareOptions& options, Observer& observer) {
  return run_command("compare", files.front(), observer, [&](Observer& told, Result& result) {
    Comparison& comparison = result.comparison.emplace();
    const TemporaryFolder scratch;
    std::vector<Source> sources;
    sources.reserve(files.size());
    for (const std::string& file : files) {
      const fs::path folder = scratch.path() / std::to_string(sources.size());
      sources.push_back(read_source(place_of(file, options, folder)));
    }
    std::vector<Plan> plans = make_plans(request, sources);
    announce(plans.front(), result, told);
    for (std::size_t i = 0; i < plans.size(); ++i) {
      plans[i].request.alias = files[i];
      comparison.variants.push_back({.file = files[i],
                                     .source_hash = plans[i].source.hash,
                                     .outcome = {ExitCode::NotRun, "it was not timed"}});
    }
    const ComparisonEnd end = hold_comparison(plans, options.rules, told, comparison);
    result.add_inputs(end.inputs);
    for (std::size_t i = 0; i < plans.size(); ++i) {
      Findings findings = explain(plans[i], end.failures[i], told);
      // No other command takes a revision.
      const bool is_revision =
          plans[i].source.path != files[i] && !options.recalled.contains(files[i]);
      for (Finding& finding : findings) {
        if (is_revision) finding.replay.clear();
      }
      if (i > 0) append(findings, upload_warnings(plans[i]));
      add_findings(std::move(findings), comparison.variants[i], result);
    }
    const auto failed = std::ranges::find(comparison.variants, Speed::Failed, &Variant::speed);
    if (failed == comparison.variants.end()) return;
    result.outcome = {failed->outcome.code, failed->file + ": " + failed->outcome.message};
  });
}

}  // namespace kettle
