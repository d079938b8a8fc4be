#include "driver/evaluate/submission_run.h"

#include <algorithm>

#include "driver/evaluate/dry_run.h"
#include "driver/evaluate/local_limits.h"
#include "driver/evaluate/replay.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double least_probe_seconds = 30;
/// Probes call a case about ten times, and compare much more than the board does.
constexpr double probe_slowdown = 30;

}  // namespace

SubmissionRun::SubmissionRun(Plan plan, std::size_t expected_jobs, Observer& observer,
                             Result& result)
    : plan_(std::move(plan)), observer_(observer), result_(result) {
  result_.budget_seconds = plan_.budget_seconds();
  announce(plan_, result_, observer_);
  if (plan_.is_official) {
    official_ = make_official_engine(plan_, observer_);
  } else {
    native_.emplace(plan_, observer_, expected_jobs);
  }
}

void SubmissionRun::run_phases(std::vector<PhaseResult>& phases, std::optional<std::int64_t> seed) {
  Engine& engine = official_ ? *official_ : native();
  for (const Phase phase : plan_.request.phases) {
    PhaseResult& ran = phases.emplace_back(engine.run(phase, seed));
    if (ran.outcome.code == ExitCode::Error) excuse(ran);
    if (ran.outcome.code == ExitCode::Timeout) excuse_timeout(ran);
    result_.outcome = ran.outcome;
    if (ran.run) longest_phase_seconds_ = std::max(longest_phase_seconds_, ran.run->seconds);
    if (native_) result_.add_inputs(native_->inputs());
    if (!ran.outcome.passed()) return;
  }
}

void SubmissionRun::excuse(PhaseResult& failed) {
  const std::string error = failed.outcome.message;
  const std::string compilers = failed.compilation ? failed.compilation->compiler.err : "";
  if (const auto limit = find_local_limit(plan_, error + '\n' + compilers)) {
    failed.outcome = {ExitCode::NotRun, *limit};
    return;
  }
  const std::string words = replace_all(error, plan_.source.absolute_path().native(), "");
  const bool is_in_doubt = !plan_.gpu && native_ && failed.phase == Phase::Test &&
                           !failed.checker_raised && DryRun::adds_to(plan_) &&
                           may_be_the_cpus(words);
  if (!is_in_doubt) return;
  const auto tally = DryRun(plan_, observer_).run(plan_.cases(Phase::Test)).tally;
  if (!tally) return;  // It met an error too.
  if (asks_for_a_gpu(words) || (tally->cases > 0 && tally->followed_cases == tally->cases)) {
    failed.outcome = {ExitCode::NotRun, "it fails for lack of a GPU, " + error};
  }
}

void SubmissionRun::excuse_timeout(PhaseResult& unfinished) const {
  if (plan_.request.timeout_seconds || !plan_.is_slowed_by_cpu()) return;
  if (!std::ranges::all_of(unfinished.cases, &Verdict::passed, &CaseResult::verdict)) {
    unfinished.outcome = {ExitCode::WrongResult, ""};
    return;
  }
  unfinished.outcome = {
      ExitCode::NotRun,
      fmt::format("with no GPU, {} of the {} phase's {} ran in {:g} s. --timeout gives it longer",
                  unfinished.cases.size(), name_of(unfinished.phase),
                  counted(std::ssize(plan_.cases(unfinished.phase)), "case"),
                  plan_.timeout(unfinished.phase))};
}

NativeEngine& SubmissionRun::native() {
  return native_ ? *native_ : native_.emplace(plan_, observer_, 1);
}

double SubmissionRun::probe_timeout() const {
  return std::min(plan_.timeout(Phase::Leaderboard),
                  std::max(least_probe_seconds, probe_slowdown * longest_phase_seconds_));
}

ProbeResults SubmissionRun::probe_cases(std::vector<std::string> cases) {
  ProbeResults probed = native().probe_cases(std::move(cases), probe_timeout());
  if (probed.doubted && !probed.has("stale-result") &&
      passes_alone(probed.doubted->if_passes_alone)) {
    probed.findings.push_back(probed.doubted->finding);
  }
  if (probed.has("stale-result")) {  // Old values can fit any pattern, and not by themselves.
    std::erase_if(probed.findings,
                  [](const Finding& other) { return other.code.kind().shown_by == ShownBy::Test; });
  }
  return probed;
}

bool SubmissionRun::passes_alone(const std::string& case_line) {
  const ProbeResults probed = native().try_other_inputs(
      {}, {{case_line}, probe_timeout(), /*are_legal=*/true}, probe_timeout());
  return probed.findings.empty() && probed.unchecked.empty();
}

bool SubmissionRun::has_found(FindingCode code) const {
  return std::ranges::count(result_.findings, code, &Finding::code) > 0;
}

void SubmissionRun::measure_time_breakdown() {
  add(native().measure(plan_.cases(Phase::Benchmark).back(), {}, {}, probe_timeout()));
}

void SubmissionRun::add(const ProbeResults& probed) {
  for (const Finding& finding : probed.findings) {
    const bool is_known = std::ranges::any_of(result_.findings, [&](const Finding& other) {
      return have_same_cause(other, finding) && other.severity <= finding.severity;
    });
    if (!is_known) add(finding);
  }
  if (probed.breakdown) result_.breakdown = probed.breakdown;
  append(result_.unchecked, probed.unchecked);
}

void SubmissionRun::add(Finding finding) {
  if (finding.replay.empty()) finding.replay = replay_of(finding, plan_.request);
  result_.findings.push_back(std::move(finding));
}

}  // namespace kettle
