#include "driver/evaluate/explain.h"

#include <algorithm>
#include <csignal>

#include "boards/case.h"
#include "driver/evaluate/out_of_memory.h"
#include "driver/evaluate/races.h"
#include "driver/evaluate/replay.h"
#include "driver/evaluate/sanitizer.h"

namespace kettle {
namespace {

/// Probes take about ten times as long as the tests did.
constexpr double quick_seconds = 0.5;

bool says(const PhaseResult& phase, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) {
    return phase.outcome.message.find(sign) != std::string::npos ||
           (phase.run && phase.run->err.find(sign) != std::string::npos);
  });
}

bool broke_its_memory(const PhaseResult& phase) {
  const int code = phase.run ? -phase.run->exit_code : 0;
  return code == SIGSEGV || code == SIGBUS;
}

/// The one that a phase was on when it ended without a verdict.
std::string open_case(const Plan& plan, const PhaseResult& phase,
                      std::optional<std::int64_t> seed) {
  const std::vector<std::string> lines = cases_as_run(plan, phase.phase, seed);
  return lines.at(std::min(phase.cases.size(), lines.size() - 1));
}

std::vector<std::string> failed_cases(const Plan& plan, const PhaseResult& failed,
                                      std::optional<std::int64_t> seed) {
  std::vector<std::string> lines;
  for (const CaseResult& ran : failed.cases) {
    if (!ran.verdict.passed())
      lines.push_back(case_as_run(ran.line, plan.board.case_rules(), seed, ran.seed_step));
  }
  if (!failed.outcome.reached_verdict()) lines.push_back(open_case(plan, failed, seed));
  return lines;
}

/// The tests come first, since they are small and a pattern is judged across cases.
std::vector<std::string> cases_to_probe(const Plan& plan, const PhaseResult& failed,
                                        std::optional<std::int64_t> seed,
                                        const std::vector<std::string>& also) {
  std::vector<std::string> lines = cases_as_run(plan, Phase::Test, seed);
  const auto add = [&](const std::string& line) {
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  std::ranges::for_each(failed_cases(plan, failed, seed), add);
  std::ranges::for_each(also, add);
  return lines;
}

/// Unset where all the cases are quick to probe, since they tell more together.
std::optional<std::string> case_to_probe_alone(const SubmissionRun& run, const PhaseResult& failed,
                                               std::optional<std::int64_t> seed) {
  const Board& board = run.plan().board;
  const auto& spent = failed.spent;
  const bool is_quick =
      spent && spent->on_inputs + spent->in_kernel + spent->checking < quick_seconds;
  if (is_quick || !board.has_python_task()) return std::nullopt;
  std::vector<std::string> lines = failed_cases(run.plan(), failed, seed);
  if (lines.empty()) return std::nullopt;
  return std::ranges::min(lines, {},
                          [&](const auto& line) { return rough_size(line, board.case_rules()); });
}

/// Probes make plain calls, one at a time. Some boards do not.
const char* fix_for_unrepeated(const Board& board) {
  if (board.uses_graphs()) {
    return "the board replays a CUDA graph: launch on the current queue, and let no host code "
           "depend on the data";
  }
  if (board.dialect && board.dialect->batch.max_inputs > 1) {
    return "the board checks several calls' outputs together: give each call an output of its own, "
           "and leave its input alone";
  }
  return "look for a rare race, or for state that builds up over many calls";
}

std::optional<Finding> failure_to_capture(const PhaseResult& phase) {
  const auto failed = std::ranges::find_if(phase.cases, [](const CaseResult& ran) {
    return ran.verdict.error.starts_with(capture_failure);
  });
  if (failed == phase.cases.end()) return std::nullopt;
  return uncapturable("does what CUDA forbids there", 0, failed->line);
}

Finding unrepeated(const Plan& plan, const PhaseResult& failed, std::optional<std::int64_t> seed) {
  const auto first = std::ranges::find_if(
      failed.cases, [](const CaseResult& ran) { return !ran.verdict.passed(); });
  const std::string line =
      first == failed.cases.end() ? open_case(plan, failed, std::nullopt) : first->line;
  return {.code = "unexplained",
          .message = "the probes did not meet this failure again",
          .fix = fix_for_unrepeated(plan.board),
          .case_line = line,
          .replay = replay_command(plan.request, name_of(failed.phase), {line}, seed)};
}

Finding no_kernel_image(const Plan& plan) {
  return {.code = "wrong-arch",
          .message = fmt::format("it has no code for sm_{}{}, which this GPU is",
                                 plan.gpu ? plan.gpu->major : 0, plan.gpu ? plan.gpu->minor : 0),
          .fix = "leave the architecture out, and it is built for the card at hand"};
}

}  // namespace

std::vector<std::string> cases_as_run(const Plan& plan, Phase phase,
                                      std::optional<std::int64_t> seed) {
  std::vector<std::string> lines = plan.cases(phase);
  for (std::string& line : lines) line = case_as_run(line, plan.board.case_rules(), seed);
  return lines;
}

void explain_failure(SubmissionRun& run, const PhaseResult& failed,
                     std::optional<std::int64_t> seed, const std::vector<std::string>& also) {
  const Plan& plan = run.plan();
  const ExitCode code = failed.outcome.code;
  const bool has_raised = code == ExitCode::Error || code == ExitCode::CudaError;
  if (has_raised && plan.gpu && says(failed, {"no kernel image"})) {
    run.add(no_kernel_image(plan));
    return;
  }
  if (auto finding = has_raised ? read_out_of_memory(failed.outcome.message, failed.checker_raised)
                                : std::nullopt) {
    finding->case_line = open_case(plan, failed, std::nullopt);
    finding->replay =
        replay_command(plan.request, name_of(failed.phase), {finding->case_line}, seed);
    run.add(*finding);
    return;
  }
  if (const auto finding = failure_to_capture(failed)) {
    if (!run.has_found(finding->code)) run.add(*finding);
    return;
  }
  if (!run.can_probe()) return;
  if (has_raised && plan.gpu &&
      says(failed, {"illegal memory access", "misaligned address", "unspecified launch failure"})) {
    run.observer().on_explaining(failed.outcome);
    run.add(locate_illegal_access(run, open_case(plan, failed, seed)));
    return;
  }
  const bool is_wrong = code == ExitCode::WrongResult || (has_raised && failed.checker_raised);
  if (!is_wrong && !broke_its_memory(failed)) return;

  run.observer().on_explaining(failed.outcome);
  ProbeResults probed;
  if (const auto smallest = also.empty() ? case_to_probe_alone(run, failed, seed) : std::nullopt) {
    probed = run.probe_cases({*smallest});
  }
  // A failure that needs the cases before it does not come by itself.
  if (!probed.has_error()) probed = run.probe_cases(cases_to_probe(plan, failed, seed, also));
  if (!is_wrong) probed.unchecked.clear();  // It crashed again, which says nothing new.
  if (is_wrong && !probed.has_error()) probed.findings.push_back(unrepeated(plan, failed, seed));
  if (is_wrong && (plan.request.is_check || probed.has("nondeterministic"))) {
    look_for_races(run, std::ranges::find_if(probed.findings, &Finding::is_error)->case_line,
                   probed);
  }
  run.add(probed);
}

}  // namespace kettle
