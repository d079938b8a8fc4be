#include <array>

#include "boards/task_spec.h"
#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/evaluate/replay.h"
#include "driver/machine/installation.h"
#include "driver/report/console.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::array task_file_names = {"task.yml", reference_file_name, "submission.py"};

void declare_new_task(CLI::App& command, Options& options) {
  command.add_option("FOLDER", options.request.task, "Its last part names the task")
      ->type_name("")
      ->required();
}

ExitCode run_new_task(const Options& options) {
  const fs::path& folder = options.request.task;
  for (const char* name : task_file_names) {
    if (std::error_code ignored; fs::exists(fs::symlink_status(folder / name, ignored))) {
      throw UserError(ExitCode::Usage, "{} already exists: name another folder",
                      (folder / name).string());
    }
  }
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw UserError(ExitCode::Usage, "cannot make the folder {}: {}", folder.string(),
                    error.message());
  }
  // A string in JSON is one in YAML too.
  const std::string title = "  name: " + to_text(Json(fs::canonical(folder).filename().string()));
  for (const char* name : task_file_names) {
    const std::string text = read_file(installation().example_task / name);
    create_file(folder / name, replace_all(text, "  name: softmax", title));
  }
  const Request trial = {.file = folder / "submission.py", .task = folder};
  Console out(stdout);
  out.print_line(
      printable(fmt::format("wrote a softmax task to {}. Put your problem in its reference.py, and "
                            "your cases in task.yml. Try it:",
                            folder.string())));
  out.print_line("  " + printable(replay_command(trial, "test", {})));
  return ExitCode::Pass;
}

}  // namespace

void add_new_task(Commands& commands) {
  commands.add("new-task", "Write a task of your own", declare_new_task, run_new_task);
}

}  // namespace kettle
