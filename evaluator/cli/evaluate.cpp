#include "review/evaluate.h"

#include "cli/reporting.h"
#include "cli/watch.h"

namespace kettle {
namespace {

/// Leaves out the hundreds of system and toolkit headers, which nobody edits.
std::vector<fs::path> editable(std::vector<fs::path> files) {
  std::erase_if(files, [](const fs::path& file) {
    return file.native().starts_with("/usr/") || file.native().starts_with("/lib");
  });
  return files;
}

}  // namespace

ExitCode run_evaluate(const Options& options) {
  Reporting reporting(options);
  TerminalReport& report = reporting.terminal();
  Console& messages = reporting.messages();

  FileWatch watch;
  watch.add({options.request.file});  // Before it is read, so that a save during a run counts.
  std::optional<Result> previous;
  while (true) {
    auto [result, dependencies] = evaluate(options.request, report);
    const ExitCode code = reporting.finish(result);
    // A mistake in the command will not be mended by saving the file.
    const bool is_hopeless = !previous && code == ExitCode::Usage;
    if (!options.watch || is_hopeless || code == ExitCode::Interrupted) return code;

    if (previous) report.print_change(*previous, result);
    previous = std::move(result);
    watch.add(editable(std::move(dependencies)));
    messages.print_line(messages.styled(Style::Dim, "\nwatching for changes; Ctrl-C to stop\n"));
    if (!watch.wait_for_save()) return ExitCode::Interrupted;
  }
}

}  // namespace kettle
