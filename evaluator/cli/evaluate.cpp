#include "review/evaluate.h"

#include "cli/reporting.h"
#include "cli/watch.h"

namespace kettle {

ExitCode run_evaluate(const Options& options) {
  Reporting reporting(options);
  TerminalReport& report = reporting.terminal();
  Console& messages = reporting.messages();

  FileWatch watch;
  watch.add({options.request.file});  // Before it is read, so that a save during a run counts.
  std::optional<Result> previous;
  while (true) {
    Result result = evaluate(options.request, report);
    const ExitCode code = reporting.finish(result);
    // A mistake in the command will not be mended by saving the file.
    const bool is_hopeless = !previous && code == ExitCode::Usage;
    if (!options.watch || is_hopeless || code == ExitCode::Interrupted) return code;

    if (previous) report.print_change(*previous, result);
    watch.add({result.inputs.begin(), result.inputs.end()});
    previous = std::move(result);
    messages.print_line(messages.styled(Style::Dim, "\nwatching for changes; Ctrl-C to stop\n"));
    if (!watch.wait_for_save()) return ExitCode::Interrupted;
  }
}

}  // namespace kettle
