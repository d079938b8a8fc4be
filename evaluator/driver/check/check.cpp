#include "driver/check/check.h"

#include <algorithm>

#include "boards/case.h"
#include "driver/check/check_upload.h"
#include "driver/check/other_cases.h"
#include "driver/check/proof.h"
#include "driver/check/seed_findings.h"
#include "driver/check/time_findings.h"
#include "driver/check/upload/rules.h"
#include "driver/evaluate/dry_run.h"
#include "driver/evaluate/explain.h"
#include "driver/evaluate/races.h"
#include "driver/plan/task_files.h"

namespace kettle {
namespace {

/// Three phases in each of two runs, the probes, the other inputs and the seeds.
constexpr std::size_t jobs_in_a_check = 9;

/// The board's is fixed too. Any large value gives mixed seeds of the same size as its own.
constexpr std::int64_t default_secret_seed = 1'234'567'891;

constexpr double default_seed_seconds = 2.5;
constexpr double other_input_seconds = 3;

class Check {
 public:
  Check(SubmissionRun& run, Coverage& coverage)
      : run_(run), plan_(run.plan()), result_(run.result()), coverage_(coverage) {}

  void run() {
    list_what_is_out_of_reach();
    std::optional<DryRun> dry_run;
    if (DryRun::adds_to(plan_)) dry_run.emplace(plan_, run_.observer());
    run_.run_phases(result_.phases, public_seed());
    // A wrong result here does not matter for a file that would not build there.
    const Outcome ran = result_.outcome;
    if (ran.reached_verdict() || ran.code == ExitCode::NotRun) {
      build_for_target(dry_run ? &*dry_run : nullptr);
    }
    judge_cold_builds();
    if (!result_.outcome.passed()) {
      if (result_.outcome.code == ran.code) explain(result_.phases.back(), public_seed());
      result_.unchecked.emplace_back(what_was_left());
      return;
    }
    if (plan_.gpu) judge_the_public_run(*plan_.gpu);

    const std::int64_t secret_seed = plan_.request.secret_seed.value_or(default_secret_seed);
    result_.secret_seed = secret_seed;
    run_.observer().on_secret_run(secret_seed);
    run_.run_phases(result_.secret_phases, secret_seed);
    if (result_.outcome.passed()) {
      if (run_.can_probe()) probe_what_passed();
    } else {
      explain(result_.secret_phases.back(), secret_seed);
    }
    if (run_.can_probe() && result_.outcome.reached_verdict()) measure(secret_seed);
  }

 private:
  std::optional<std::int64_t> public_seed() const { return plan_.board.spec.seed; }
  const PhaseResult& ranked() const { return result_.phases.back(); }

  void add_any(const std::optional<Finding>& finding) {
    if (finding) run_.add(*finding);
  }

  const char* what_was_left() const {
    if (result_.outcome.code != ExitCode::NotRun) {
      return "the secret run and other seeds, until this one passes";
    }
    return result_.phases.front().cases.empty() ? "its results, since it cannot run here"
                                                : "its results on the cases that did not run";
  }

  void list_what_is_out_of_reach() {
    std::vector<std::string>& unchecked = result_.unchecked;
    if (!run_.can_probe()) {
      unchecked.emplace_back("probes and other seeds, which need Kettle's own harness");
    }
    if (plan_.gpu) return;
    const std::size_t all = plan_.board.spec.benchmarks.size();
    const std::size_t left = all - plan_.benchmarks_that_fit().size();
    if (plan_.times_what_fits() && left > 0 && plan_.shortfall.empty() && !plan_.needs_gpu) {
      unchecked.push_back(
          fmt::format("its results on {} of the {} benchmark cases, which are larger than any test",
                      left, all));
    }
    unchecked.emplace_back("the board's own inputs, its times, and races and queues on a GPU");
  }

  /// Those of the test phase and these, each once.
  std::vector<std::string> tests_and(const std::vector<std::string>& timed) const {
    std::vector<std::string> lines = plan_.cases(Phase::Test);
    for (const std::string& line : timed) {
      if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
    return lines;
  }

  std::vector<std::string> distinct_cases() const {
    return tests_and(plan_.cases(Phase::Leaderboard));
  }

  void build_for_target(DryRun* dry_run) {
    coverage_.ran_on_target = plan_.runs_on_target() && find_board_gpu(plan_.target);
    if (!dry_run) {
      const auto& compilation = result_.phases.front().compilation;
      if (plan_.source.is_compiled() && compilation && compilation->compiler.exit_code == 0 &&
          !is_amd_gpu(plan_.target)) {
        coverage_.built = {.kernels = plan_.needs_gpu ? 1 : 0, .built_kernels = 1};
      }
      return;
    }
    const Request& request = plan_.request;
    const ProbeResults found =
        dry_run->run(request.cases.empty()
                         ? tests_and(plan_.board.spec.cases(Phase::Benchmark, request.all_cases))
                         : request.cases);
    run_.add(found);
    result_.add_inputs(dry_run->inputs());
    coverage_.built = found.tally;
    if (found.raised) result_.outcome = *found.raised;
  }

  void judge_cold_builds() {
    const DryRunTally built = coverage_.built.value_or(DryRunTally());
    const PhaseResult& slowest =
        *std::ranges::max_element(result_.phases, {}, &PhaseResult::cold_build_seconds);
    add_any(judge_build_time(std::max(slowest.cold_build_seconds, built.extension_seconds)));
    add_any(judge_triton_time(built.triton_seconds, plan_.board.spec.timeout(Phase::Test)));
  }

  std::vector<std::string> probed_cases() const {
    std::vector<std::string> lines = distinct_cases();
    for (std::string& line : lines)
      line = case_as_run(line, plan_.board.case_rules(), public_seed());
    return lines;
  }

  std::vector<std::string> tests_by_size() const {
    return sorted_by_size(cases_as_run(plan_, Phase::Test, public_seed()),
                          plan_.board.case_rules());
  }

  void probe_what_passed() {
    ProbeResults probed = run_.probe_cases(probed_cases());
    for (Finding& finding : probed.findings) {
      // No timed case has failed for it.
      if (finding.code == "reused-output") finding.severity = Severity::Warning;
    }
    look_for_races(run_, tests_by_size().front(), probed);
    run_.add(probed);
    if (!probed.has_error()) try_other_inputs();
  }

  void try_other_inputs() {
    const Board& board = plan_.board;
    const Choices choices =
        board.has_python_task() ? outline_task(board, false).choices : Choices();
    const OtherInputs others = {list_other_cases(board, probed_cases(), choices),
                                other_input_seconds};
    std::vector<std::string> stricter;
    if (board.spec.built_in) stricter.push_back(tests_by_size().back());
    run_.add(
        run_.native().try_other_inputs(stricter, others, others.seconds + run_.probe_timeout()));
  }

  /// A failed test leaves the large cases alone: they would only say the same, slowly.
  void explain(const PhaseResult& failed, std::optional<std::int64_t> seed) {
    const bool all_have_run = is_timed(failed.phase) || !result_.secret_phases.empty();
    explain_failure(run_, failed, seed, all_have_run ? probed_cases() : std::vector<std::string>());
  }

  void judge_the_public_run(const Gpu& gpu) {
    const GpuActivity activity = look_at(gpu);
    if (!activity.problem.empty()) {
      result_.unchecked.push_back("other processes and throttling: " + activity.problem);
    }
    add_any(judge_activity(activity));
    const auto& dialect = plan_.board.dialect;
    for (const PhaseResult& phase : result_.phases) {
      const bool has_schedule =
          dialect && plan_.board.spec.built_in && phase.phase == Phase::Leaderboard;
      auto finding = judge_run_time(phase, plan_.timeout(phase.phase),
                                    has_schedule ? &dialect->leaderboard.timed : nullptr);
      add_any(finding);
    }
  }

  void measure(std::int64_t secret_seed) {
    const bool has_other_seeds = plan_.board.case_rules().mixes_secret_seed;
    const bool is_stale = run_.has_found("stale-result");
    const std::optional<std::int64_t> count =
        has_other_seeds && !is_stale ? plan_.request.seeds : 0;
    const CaseResult& timed = ranked().cases.back();
    const bool is_timing = plan_.gpu && timed.statistics;
    if (count == 0 && has_other_seeds) {
      result_.unchecked.emplace_back(is_stale ? "other seeds, while its results are stale"
                                              : "other seeds, as --seeds 0 asks");
    }
    if (count == 0 && !is_timing) return;

    const std::vector<std::string> cases =
        count == 0 ? std::vector<std::string>() : distinct_cases();
    const SeedSearch search = {
        .count = count,
        .seconds = count ? plan_.timeout(Phase::Leaderboard) : default_seed_seconds,
        .start = static_cast<std::uint32_t>(secret_seed),
        .first = plan_.request.secret_seed,
        .weights = weigh_cases(cases, plan_.board, ranked())};
    const ProbeResults probed = run_.native().measure(is_timing ? timed.line : "", cases, search,
                                                      search.seconds + run_.probe_timeout());
    run_.add(probed);
    if (probed.breakdown && timed.statistics) {
      auto finding =
          judge_score(*timed.statistics, *probed.breakdown, run_.has_found("noisy-device"));
      if (finding) finding->case_line = timed.line;
      add_any(finding);
    }
    if (!probed.seeds.empty()) weigh_seeds(run_, probed.seeds, cases.size());
  }

  SubmissionRun& run_;
  const Plan& plan_;
  Result& result_;
  Coverage& coverage_;
};

/// Leaves the outcome as the board's own.
void run_check(const Request& request, Coverage& coverage, Observer& observer, Result& result) {
  if (auto finding = request.bytes ? std::nullopt : check_size_unread(request.file)) {
    result.findings.push_back(*finding);
    return;
  }
  const std::string bytes = request.bytes ? *request.bytes : read_submission(request.file);
  result.source = std::make_shared<const std::string>(bytes);
  result.source_path = Source{.path = request.file}.absolute_path();
  const std::string gpu = apply_upload_rules(request, bytes, result);
  const auto known = find_board_gpu(gpu);
  coverage.target = known ? known->model : gpu;
  if (gpu.empty()) coverage.target = "the board's GPU";
  if (request.only_static || !result.outcome.passed()) {
    ask_kernel_guard(bytes, result);
    return;
  }
  SubmissionRun run(make_plan(request, parse_source(request.file, bytes)), jobs_in_a_check,
                    observer, result);
  ask_kernel_guard(bytes, result);  // While the workers start.
  Check(run, coverage).run();
}

/// A refusal comes before a failure, and a failure before an error that the board would miss.
void weigh_findings(Result& result) {
  Outcome& outcome = result.outcome;
  if (outcome.code == ExitCode::Interrupted) return;
  if (std::ranges::any_of(result.findings, &Finding::is_refusal)) {
    std::string rest;
    if (outcome.code == ExitCode::WrongResult) {
      rest = ", and its result is wrong too";
    } else if (!outcome.passed() && outcome.code != ExitCode::NotRun) {
      rest = ". Also, " + outcome.message;
    }
    outcome = {ExitCode::Refused, "the upload would be turned away" + rest};
  } else if ((outcome.passed() || outcome.code == ExitCode::NotRun) &&
             std::ranges::any_of(result.findings, &Finding::is_error)) {
    outcome = {ExitCode::Risky, "the board may pass it, but it has an error"};
  }
  // The server takes these, and the board's run then fails.
  const auto is_fatal = [](const Finding& finding) {
    return finding.is_error() &&
           (finding.code == "missing-dependency" || finding.code == "uncapturable");
  };
  if (outcome.code == ExitCode::Risky && std::ranges::any_of(result.findings, is_fatal)) {
    outcome.message = "the server would take it, and it would fail on the board";
  }
}

}  // namespace

Result check(Request request, Observer& observer) {
  request.is_check = true;
  request.phases = {Phase::Test, Phase::Benchmark, Phase::Leaderboard};
  Coverage coverage;
  Result result = run_command("check", request.name(), observer,
                              std::bind_front(run_check, request, std::ref(coverage)));
  weigh_findings(result);
  result.proof = sum_up(result, coverage);
  return result;
}

}  // namespace kettle
