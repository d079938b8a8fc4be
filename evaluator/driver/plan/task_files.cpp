#include "driver/plan/task_files.h"

#include <ranges>

#include <fmt/ranges.h>

#include "driver/plan/python_scripts.h"
#include "support/error.h"
#include "support/json.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

Json inspect(const Board& board, const fs::path& first_module) {
  const bool needs_no_checker = board.dialect && board.dialect->checker == Dialect::Checker::Any;
  const TemporaryFolder folder;
  write_task_files(board.spec, "", folder.path());
  return run_script("inspect_task.py", {folder.path() / first_module, "generate_input",
                                        needs_no_checker ? "check_implementation or ref_kernel"
                                                         : "check_implementation"});
}

}  // namespace

void write_task_files(const TaskSpec& spec, std::string_view submission, const fs::path& folder) {
  for (const TaskFile& file : spec.files) {
    const fs::path path = folder / file.name;
    fs::create_directories(path.parent_path());
    replace_file(path, file.source.empty() ? std::string(submission) : read_file(file.source));
  }
}

void TaskOutline::require_fitting(const std::string& case_line, const CaseRules& rules) const {
  if (!parameters) return;
  const auto invalid = [&](const std::string& reason) {
    return UserError(ExitCode::BadSpec, "invalid case '{}': {} (this board takes {})", case_line,
                     reason, fmt::join(std::views::keys(*parameters), ", "));
  };
  const Arguments arguments = parse_case(case_line, rules);
  for (const std::string& name : std::views::keys(arguments)) {
    if (!parameters->contains(name)) throw invalid("unknown name '" + name + "'");
  }
  for (const auto& [name, is_required] : *parameters) {
    if (is_required && !arguments.contains(name)) throw invalid(name + " is missing");
  }
}

TaskOutline outline_task(const Board& board, bool for_official_engine) {
  const TaskSpec& spec = board.spec;
  const Json found = inspect(board, for_official_engine ? spec.main : reference_file_name);
  TaskOutline outline = {.missing_packages = found.at("missing")};
  if (for_official_engine) return outline;
  if (const Json& faults = found.at("faults"); !faults.empty()) {
    const std::string name = faults.front().at("file");
    throw UserError(ExitCode::BadSpec, "{}: {}", spec.find_file(name)->source.string(),
                    faults.front().at("message").get<std::string>());
  }
  found.at("parameters").get_to(outline.parameters);
  found.at("choices").get_to(outline.choices);
  return outline;
}

}  // namespace kettle
