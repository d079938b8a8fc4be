#include "driver/plan/submission_outline.h"

#include <map>

#include "driver/plan/python_scripts.h"
#include "support/temporary_folder.h"

namespace kettle {

SubmissionOutline outline_submission(const fs::path& file, std::string_view text) {
  using enum Dependency::Kind;
  static const std::map<std::string, Dependency::Kind> kinds = {{"package", Package},
                                                                {"standard", StandardModule},
                                                                {"neighbour", NeighbouringModule},
                                                                {"file", NeighbouringFile},
                                                                {"relative", RelativeImport}};
  const TemporaryFolder scratch;
  const fs::path copy = scratch.path() / "submission.py";
  write_file(copy, text);
  const Json found = run_script("inspect_submission.py", {copy, fs::absolute(file).parent_path()});

  SubmissionOutline outline = {.fault = found.value("fault", ""),
                               .fault_line = found.value("line", 0),
                               .needs_newer_python = found.value("needs_newer_python", false),
                               .are_builds_guarded = found.value("are_builds_guarded", false)};
  for (const Json& need : found.value("needs", Json::array())) {
    outline.dependencies.push_back(
        {kinds.at(need.at("kind")), need.at("name"), need.at("line"), need.at("is_guarded")});
  }
  return outline;
}

}  // namespace kettle
