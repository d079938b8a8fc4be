#include "review/sanitizer.h"

#include <algorithm>

#include "compile/toolchain.h"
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

/// `load_inline`, or a packed file, compiles a copy of a string in the submission. Finds a line of
/// that copy by its text and, among equals, by how many of its neighbours agree too.
int line_in_source(const fs::path& copy, std::size_t number, const Source& source) {
  const std::string text = try_read_file(copy).value_or("");
  const auto theirs = split_lines(text);
  const auto ours = split_lines(source.text);
  if (number < 1 || number > theirs.size() || trim(theirs[number - 1]).empty()) return 0;
  std::pair<int, int> best = {-1, 0};
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (ours[i].find(trim(theirs[number - 1])) == std::string_view::npos) continue;
    int agreeing = 0;
    for (std::size_t back = 1; back <= std::min({i, number - 1, std::size_t{16}}); ++back) {
      agreeing += trim(ours[i - back]) == trim(theirs[number - 1 - back]) ? 1 : 0;
    }
    if (agreeing > best.first) best = {agreeing, static_cast<int>(i) + 1};
  }
  return best.second;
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
  return source.language == Language::Python ? line_in_source(file, line, source) : 0;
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

Finding explain_sanitizer_run(const Ending& ending, std::string_view output, const Source& source) {
  if (auto finding = read_sanitizer_report(output, source)) return *finding;
  std::string rest = "did not see it again";
  if (ending.kind == Ending::Kind::TimedOut) {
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

Finding locate_illegal_access(Session& session, const std::string& case_line) {
  Finding finding = illegal_access(
      "a kernel touched memory that is not its own. With compute-sanitizer, from the CUDA Toolkit, "
      "Kettle would name the line");
  if (const auto tool = find_toolkit_program("compute-sanitizer")) {
    session.observer().on_notice("running that case again under compute-sanitizer.");
    // torch's own kernels, in at::native, are many and slow to instrument.
    const auto [ending, output] = session.native().run_under(
        {*tool, "--print-limit=1", "--strip-paths=no", "--show-backtrace=device",
         "--report-api-errors=no", "--kernel-name-exclude=kns=at6native"},
        Purpose::Verdict, case_line, sanitizer_seconds);
    finding = explain_sanitizer_run(ending, output, session.plan().source);
  }
  finding.case_line = case_line;
  return finding;
}

}  // namespace kettle
