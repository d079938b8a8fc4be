#include "review/evaluate.h"

#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/watch.h"
#include "process/interrupt.h"
#include "report/terminal_report.h"
#include "result/result_json.h"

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
  const JsonOutput json(options.json);
  Console out(json.text_file());
  Console messages(stderr);
  TerminalReport report(out, messages);
  catch_interrupts();

  FileWatch watch;
  watch.add({options.request.file});  // Before it is read, so that a save during a run counts.
  std::optional<Result> previous;
  while (true) {
    auto [result, dependencies] = evaluate(options.request, report);
    report.print_verdict(result);
    json.write(result_json(result));
    const ExitCode code = result.outcome.code;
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
