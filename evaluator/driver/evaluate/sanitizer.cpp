#include "driver/evaluate/sanitizer.h"

#include <algorithm>

#include "driver/build/toolchain.h"
#include "support/generated_line.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Allows for a new build, for importing torch, and for the tool's own slowness.
constexpr double sanitizer_seconds = 300;

constexpr std::string_view report_margin = "=========";

Finding illegal_access(std::string message, int line = 0) {
  return {.code = "illegal-access",
          .message = std::move(message),
          .fix = "check the index against the tensor's size, and a wide load's alignment",
          .line = line};
}

/// A frame ends in " in PATH:LINE". Zero if that is not in the submission.
int line_of_frame(std::string_view frame, const Source& source) {
  const std::size_t in = frame.rfind(" in ");
  const std::size_t colon = frame.rfind(':');
  if (in == frame.npos || colon == frame.npos || colon < in) return 0;
  const fs::path file = frame.substr(in + 4, colon - in - 4);
  const std::int64_t line = parse_integer(frame.substr(colon + 1)).value_or(0);
  if (file.filename() == build_names::cuda_source || file.filename() == source.path.filename()) {
    return static_cast<int>(line);
  }
  if (source.language != Language::Python) return 0;
  return find_generated_line(try_read_file(file).value_or(""), static_cast<int>(line), source.text);
}

std::string kernel_in(std::string_view frame) {
  frame.remove_prefix(std::string_view("at ").size());
  return std::string(frame.substr(0, std::min(frame.find("+0x"), frame.rfind(" in "))));
}

}  // namespace

std::optional<Finding> read_sanitizer_report(std::string_view output, const Source& source) {
  std::optional<Finding> finding;
  for (const std::string_view whole : split_lines(output)) {
    if (!whole.starts_with(report_margin)) continue;
    const std::string_view line = trim(whole.substr(report_margin.size()));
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
    // torch's own kernels, in at::native, are many and slow to instrument.
    const auto [ending, output] = run.native().run_under(
        {*tool, "--print-limit=1", "--strip-paths=no", "--show-backtrace=device",
         "--report-api-errors=no", "--kernel-name-exclude=kns=at6native"},
        Purpose::Verdict, case_line, sanitizer_seconds);
    finding = explain_sanitizer_run(ending, output, run.plan().source);
  }
  finding.case_line = case_line;
  return finding;
}

}  // namespace kettle
