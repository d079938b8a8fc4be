#include "driver/check/upload/kernel_guard.h"

#include <fmt/ranges.h>

#include "process/child.h"
#include "process/interrupt.h"
#include "support/folders.h"
#include "support/json.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

constexpr double kernel_guard_seconds = 60;

Findings read_answer(const Json& answer) {
  std::vector<std::string> matches;
  for (const Json& match : answer.at("matched_patterns")) {
    matches.push_back(fmt::format("{} ({})", match.at("pattern").get<std::string>(),
                                  match.value("evidence", "no evidence given")));
  }
  if (matches.empty()) return {};

  const auto finding = [&](Severity severity, const char* ruling, const char* fix) {
    return Findings{{.code = "kernelguard",
                     .severity = severity,
                     .message = fmt::format("KernelGuard {}: {}", ruling, fmt::join(matches, "; ")),
                     .fix = fix}};
  };
  if (answer.at("should_filter").get<bool>()) {
    return finding(Severity::Error, "rejects it",
                   "remove what it names: the server marks such an upload as hacked");
  }
  return answer.at("classification") == "suspicious"
             ? finding(Severity::Warning, "lets it through, as suspicious",
                       "be ready to explain it, or remove what it names")
             : finding(Severity::Note, "lets it through, and logs", "nothing needs to change");
}

}  // namespace

std::optional<fs::path> find_kernel_guard(const fs::path& python) {
  if (const auto named = environment_variable("KETTLE_KERNELGUARD")) return find_program(*named);
  if (auto beside = find_program(python.parent_path() / "kernelguard")) return beside;
  return find_program("kernelguard");
}

Findings run_kernel_guard(const fs::path& program, std::string_view source) {
  const TemporaryFolder scratch;
  Command command = {.arguments = {program, "--api-mode"}, .input = scratch.path() / "source"};
  command.environment["PYTHONIOENCODING"] = "utf-8";
  write_file(command.input, source);
  const auto child = Child::spawn(command);
  const ExitStatus ending = child->wait(Deadline(kernel_guard_seconds));
  stop_if_interrupted();
  if (!ending.succeeded()) {
    throw std::runtime_error(fmt::format("it {}. {}", ending.describe(), child->err().last_line()));
  }
  try {
    return read_answer(Json::parse(child->out().last_line()));
  } catch (const Json::exception&) {
    throw std::runtime_error("its answer is not in the form that version 0.3 gives");
  }
}

}  // namespace kettle
