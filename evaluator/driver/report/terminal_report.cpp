#include "driver/report/terminal_report.h"

#include <cmath>

#include "driver/report/findings_text.h"
#include "driver/report/tuning_text.h"
#include "result/score.h"
#include "result/time_format.h"
#include "support/text.h"

namespace kettle {
namespace {

/// A longer block shows its two ends. The result JSON has all that the server would keep.
constexpr std::size_t max_block_lines = 60;

std::string timing_text(const Statistics& timing) {
  if (timing.worst == 0) {  // The oldest scripts leave the extremes out.
    return fmt::format("{}   {} runs", format_time(timing.mean, timing.error), timing.runs);
  }
  return fmt::format("{}   best {}   worst {}   {} runs", format_time(timing.mean, timing.error),
                     format_time(timing.best), format_time(timing.worst), timing.runs);
}

Style style_of(const Outcome& outcome) {
  if (outcome.passed()) return Style::Good;
  return outcome.code == ExitCode::NotRun || outcome.code == ExitCode::Risky ? Style::Caution
                                                                             : Style::Bad;
}

}  // namespace

void TerminalReport::print(std::string_view line) {
  messages_.clear_status();
  out_.print_line(line);
}

void TerminalReport::on_start(const Result& result) {
  phase_shown_.reset();
  run_label_.clear();
  times_a_test_case_ = result.times_a_test_case;
  std::string where = result.system.gpu.empty()
                          ? (result.device == "slurm" ? "Slurm" : "the CPU")
                          : fmt::format("{} ({})", result.system.gpu, result.device);
  if (result.engine == "official") where += ", official engine";
  if (result.secret_seed && result.command != "check")
    where += fmt::format(", secret seed {}", *result.secret_seed);
  print(fmt::format("{}: {} on {}", out_.styled(Style::Bold, printable(result.board)),
                    printable(result.file), where));
}

void TerminalReport::on_secret_run(std::int64_t seed) {
  phase_shown_.reset();
  run_label_ = fmt::format(", with secret seed {}", seed);
}

void TerminalReport::on_notice(const std::string& text) {
  messages_.print_note(text);
}

void TerminalReport::on_case(Phase phase, const CaseResult& result) {
  if (std::exchange(phase_shown_, phase) != phase) {
    print();
    const std::string heading =
        times_a_test_case_ && is_timed(phase)
            ? fmt::format("a test case, in place of the {} phase's", name_of(phase))
            : name_of(phase);
    print(out_.styled(Style::Bold, heading) + run_label_);
  }
  const bool passed = result.verdict.passed();
  print(fmt::format("  {}  {}",
                    passed ? out_.styled(Style::Good, "pass") : out_.styled(Style::Bad, "FAIL"),
                    printable(result.line)));
  if (result.statistics) print("        " + timing_text(*result.statistics));
  // Some checkers part their lines with a backslash and an n, which the board shows as a break.
  const std::string error = replace_all(result.verdict.error, "\\n", "\n");
  for (const std::string_view line : split_lines(error)) print("        " + printable(line));
}

void TerminalReport::on_explaining(const Outcome& outcome) {
  print();
  print(out_.styled(style_of(outcome), outcome.verdict()) + "; looking for the cause");
}

void TerminalReport::on_points(std::size_t done, std::size_t total) {
  if (std::exchange(points_shown_, done) == done) return;
  messages_.print_line(messages_.styled(Style::Dim, fmt::format("{} of {} points", done, total)));
}

void TerminalReport::print_block(std::string_view title, std::string_view text) {
  if (trim(text).empty()) return;
  print();
  print(out_.styled(Style::Bold, title));
  const std::vector<std::string_view> lines = split_lines(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i == max_block_lines / 2 && lines.size() > max_block_lines) {
      print(out_.styled(Style::Dim,
                        fmt::format("  ... {} more lines", lines.size() - max_block_lines)));
      i = lines.size() - (max_block_lines / 2);
    }
    print("  " + printable(lines[i]));
  }
}

void TerminalReport::print_program_output(const Result& result) {
  if (result.phases.empty()) return;
  if (const auto& compilation = result.phases.front().compilation) {
    print_block("compiler output", compilation->compiler.err);
  }
  // Later phases would repeat what the first printed, many times over.
  const PhaseResult& phase =
      result.last_phase().outcome.passed() ? result.phases.front() : result.last_phase();
  if (!phase.run) return;
  print_block(fmt::format("stdout of the {} phase", name_of(phase.phase)), phase.run->out);
  if (!result.outcome.message.ends_with(trim(phase.run->err))) {
    print_block(fmt::format("stderr of the {} phase", name_of(phase.phase)), phase.run->err);
  }
}

std::string TerminalReport::score_text(const Result& result) const {
  const auto score = result.score();
  const auto geomean = result.geomean();
  if (!score || !geomean) return {};
  const std::size_t count = result.phases.back().cases.size();
  std::string text = fmt::format("   {} {}   geomean {} over {} case{}",
                                 result.is_board_score() ? "ranked score" : "score",
                                 out_.styled(Style::Bold, format_time(*score * 1e9)),
                                 format_time(*geomean * 1e9), count, count == 1 ? "" : "s");
  if (result.is_board_score()) return text;
  const char* reason = result.device == "cpu"    ? "timed on the CPU"
                       : !result.has_board_cases ? "timed on other cases"
                       : result.has_small_flush  ? "timed with a small flush"
                                                 : "that comes from `kettle leaderboard`";
  if (result.budget_seconds) text += fmt::format("   budget {:g} s a case", *result.budget_seconds);
  return text + fmt::format("   (not a board score: {})", reason);
}

void TerminalReport::print_verdict(const Result& result) {
  const Outcome& outcome = result.outcome;
  if (!result.has_begun()) {
    messages_.print_error(outcome.message);
    return;
  }
  print_program_output(result);
  for (const std::string& line : tuning_text(result, out_)) print(line);
  for (const std::string& line : findings_text(result, out_)) print(line);
  // A table that names each failure is its own verdict.
  if (result.comparison && result.comparison->rounds > 0 && outcome.code != ExitCode::Interrupted &&
      outcome.code != ExitCode::Usage)
    return;
  if (result.command == "sweep" && outcome.passed()) return;
  print();
  if (!result.standing.empty()) print(out_.styled(Style::Dim, printable(result.standing)));
  std::string detail =
      outcome.message.empty() ? score_text(result) : ": " + printable(outcome.message);
  if (outcome.code == ExitCode::WrongResult && !result.phases.empty()) {
    detail = fmt::format(": wrong result in the {} phase", name_of(result.last_phase().phase));
  }
  if (!result.secret_phases.empty() && outcome.code == result.last_phase().outcome.code &&
      !outcome.passed()) {
    detail += " (secret run)";
  }
  if (outcome.passed() && result.phases.empty()) detail = ": it breaks no upload rule";
  print(out_.styled(style_of(outcome), outcome.verdict()) + detail);
  if (!result.proof.empty()) print(printable(result.proof));
}

void TerminalReport::print_change(const Result& before, const Result& now) {
  const auto old_score = before.score();
  const auto new_score = now.score();
  if (!old_score || !new_score) {
    const bool same = std::string_view(before.outcome.verdict()) == now.outcome.verdict();
    print(same
              ? fmt::format("last run: also {}", now.outcome.verdict())
              : fmt::format("last run: {} -> {}", before.outcome.verdict(), now.outcome.verdict()));
    return;
  }
  print(fmt::format("last run: {} -> {}, {}", format_time(*old_score * 1e9),
                    format_time(*new_score * 1e9),
                    describe_change({*old_score, before.score_error().value_or(0)},
                                    {*new_score, now.score_error().value_or(0)})));
}

}  // namespace kettle
