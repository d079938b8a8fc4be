#include "driver/plan/python_scripts.h"

#include "driver/machine/installation.h"
#include "process/child.h"
#include "process/interrupt.h"
#include "support/error.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

constexpr double script_seconds = 60;

}  // namespace

Json run_script(const char* name, const std::vector<fs::path>& arguments) {
  const TemporaryFolder scratch;
  const Installation& parts = installation();
  Command command = {.arguments = {parts.python, parts.python_host / name},
                     .output = scratch.path() / "answer.json"};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const auto child = Child::spawn(command);
  const ExitStatus ending = child->wait(Deadline(script_seconds));
  stop_if_interrupted();
  if (!ending.succeeded()) {
    throw UserError(ExitCode::Usage, "cannot read Python files: {} {}. {}", parts.python.string(),
                    ending.describe(), child->err().last_line());
  }
  return Json::parse(read_file(command.output));
}

Catalog open_catalog(const fs::path& problems) {
  return {installation().task_specs, problems, [](const fs::path& script) {
            return run_script("syntax_digest.py", {script}).get<std::string>();
          }};
}

}  // namespace kettle
