#include "driver/evaluate/sanitizer.h"

#include "driver/build/toolchain.h"
#include "driver/evaluate/sanitizer_output.h"
#include "support/text.h"

namespace kettle {
namespace {

Finding illegal_access(std::string message, int line = 0) {
  return {.code = "illegal-access",
          .message = std::move(message),
          .fix = "check the index against the tensor's size, and a wide load's alignment",
          .line = line};
}

}  // namespace

std::optional<Finding> read_sanitizer_report(std::string_view output, const Source& source) {
  std::optional<Finding> finding;
  for (const std::string_view line : sanitizer_lines(output)) {
    if (!finding) {
      if (line.starts_with("Invalid ") || line.starts_with("Out-of-range ") ||
          line.starts_with("Misaligned ")) {
        finding = illegal_access(lower_case(line));
      }
      continue;
    }
    if (line.empty()) break;
    if (finding->line == 0) finding->line = line_of_frame(line, source);
    if (line.starts_with("at ")) {
      finding->message += " in " + kernel_in(line);
    } else if (line.starts_with("by ") || line.starts_with("and is ")) {
      finding->message += fmt::format(", {}", line);
    } else if (line.starts_with("Access ") || line.starts_with("Address ")) {
      finding->message += fmt::format(". {}", line);
    }
  }
  return finding;
}

Finding explain_sanitizer_run(const ExitStatus& ending, std::string_view output,
                              const Source& source) {
  if (auto finding = read_sanitizer_report(output, source)) return *finding;
  std::string rest = "did not see it again";
  if (ending.kind == ExitStatus::Kind::TimedOut) {
    rest = fmt::format("timed out after {:g} s before it met that. Try a smaller --case",
                       sanitizer_seconds);
  } else if (output.find("ERROR SUMMARY: 0 errors") == std::string_view::npos) {
    const auto lines = split_lines(trim(output));
    rest = fmt::format("could not say where: it {}. {}", ending.describe(),
                       lines.empty() ? "" : lines.back());
  }
  return illegal_access("a kernel touched memory that is not its own, and compute-sanitizer " +
                        rest);
}

Finding locate_illegal_access(SubmissionRun& run, const std::string& case_line) {
  Finding finding = illegal_access(
      "a kernel touched memory that is not its own. With compute-sanitizer, from the CUDA Toolkit, "
      "Kettle would name the line");
  if (const auto tool = find_toolkit_program("compute-sanitizer")) {
    run.observer().on_notice("running that case again under compute-sanitizer.");
    std::vector<std::string> command = sanitizer_command(*tool);
    command.emplace_back("--print-limit=1");
    const auto [ending, output] =
        run.native().run_under(command, Purpose::Verdict, case_line, sanitizer_seconds);
    finding = explain_sanitizer_run(ending, output, run.plan().source);
  }
  finding.case_line = case_line;
  return finding;
}

}  // namespace kettle
