#include "driver/evaluate/races.h"

#include <algorithm>
#include <array>
#include <span>

#include "driver/build/toolchain.h"
#include "driver/evaluate/sanitizer_output.h"
#include "support/text.h"

namespace kettle {
namespace {

struct RaceTool {
  const char* name;
  /// Without this in the source, it has nothing to find.
  const char* sign;
};

constexpr std::array race_tools = {RaceTool{"racecheck", "__shared__"},
                                   RaceTool{"synccheck", "__sync"}};

constexpr std::string_view race_report = "Error: Race reported";
constexpr std::string_view barrier_report = "Barrier error detected.";

struct Access {
  /// "read" or "write".
  std::string kind;
  std::string kernel;
  int line = 0;
};

/// From "... Write access at KERNEL+0x90 in PATH:41 [8 hazards]".
std::optional<Access> read_access(std::string_view text, const Source& source) {
  constexpr std::string_view joint = " access ";
  const std::size_t at = text.find(joint);
  if (at == text.npos) return std::nullopt;
  std::string_view frame = text.substr(at + joint.size());
  if (!frame.starts_with("at ")) return std::nullopt;
  if (frame.ends_with(']')) frame = frame.substr(0, frame.rfind(" ["));
  const std::string_view before = text.substr(0, at);
  return Access{lower_case(before.substr(before.rfind(' ') + 1)), kernel_in(frame),
                line_of_frame(frame, source)};
}

std::optional<Finding> read_race(std::string_view first, std::string_view second,
                                 const Source& source) {
  if (!first.starts_with(race_report)) return std::nullopt;
  const auto one = read_access(first, source);
  const auto other = read_access(second, source);
  if (!one || !other || (one->line == 0 && other->line == 0)) return std::nullopt;
  const auto describe = [](const Access& access) {
    return access.line > 0 ? fmt::format("a {} on line {}", access.kind, access.line)
                           : fmt::format("a {} in a header", access.kind);
  };
  return Finding{
      .code = "race",
      .message = fmt::format("in {}, {} races with {}, in shared memory", one->kernel,
                             describe(*one), describe(*other)),
      .fix = "put a __syncthreads() between the two. In a loop, it may be the next turn that races",
      .line = one->line > 0 ? one->line : other->line};
}

std::optional<Finding> read_barrier_error(std::span<const std::string_view> report,
                                          const Source& source) {
  if (!report.front().starts_with(barrier_report)) return std::nullopt;
  for (const std::string_view frame : report.subspan(1)) {
    if (frame.empty()) break;
    const int line = line_of_frame(frame, source);
    if (line == 0) continue;
    return Finding{.code = "race",
                   .message = "a barrier is misused: " +
                              lower_case(trim(report.front().substr(barrier_report.size()))),
                   .fix = "have every thread of the block, or of the mask, reach that barrier",
                   .line = line};
  }
  return std::nullopt;
}

bool reports_an_error(std::string_view output) {
  return std::ranges::any_of(sanitizer_lines(output), [](std::string_view line) {
    return line.starts_with(race_report) || line.starts_with(barrier_report);
  });
}

}  // namespace

std::optional<Finding> read_race_report(std::string_view output, const Source& source) {
  const std::vector<std::string_view> lines = sanitizer_lines(output);
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (auto finding = read_race(lines[i], lines[i + 1], source)) return finding;
    if (auto finding = read_barrier_error(std::span(lines).subspan(i), source)) return finding;
  }
  return std::nullopt;
}

void look_for_races(SubmissionRun& run, const std::string& case_line, ProbeResults& probed) {
  const Source& source = run.plan().source;
  for (const auto& [name, sign] : race_tools) {
    if (!run.plan().gpu || source.text.find(sign) == std::string::npos) continue;
    const auto program = find_toolkit_program("compute-sanitizer");
    if (!program) {
      probed.unchecked.emplace_back("races, which need compute-sanitizer from the CUDA Toolkit");
      return;
    }
    run.observer().on_status(fmt::format("running '{}' under {}", case_line, name));
    std::vector<std::string> command = sanitizer_command(*program);
    append(command, {fmt::format("--tool={}", name), "--print-limit=16", "--print-level=error"});
    // Most files have none, and are spared the build with line numbers.
    auto [ending, output] = run.native().run_under(command, Purpose::Verdict, case_line,
                                                   sanitizer_seconds, /*needs_lines=*/false);
    if (reports_an_error(output)) {
      const double seconds = sanitizer_seconds + server_build_seconds;
      output = run.native().run_under(command, Purpose::Verdict, case_line, seconds).printed;
    }
    if (auto race = read_race_report(output, source)) {
      race->case_line = case_line;
      std::erase_if(probed.findings, [](const Finding& other) {
        return other.code == "nondeterministic" || other.code == "unexplained";
      });
      probed.findings.insert(probed.findings.begin(), *race);
      return;
    }
    if (output.find(" SUMMARY: ") == std::string::npos) {
      probed.unchecked.push_back(fmt::format("races, since {} {}", name, ending.describe()));
    }
  }
}

}  // namespace kettle
