#include "review/pack.h"

#include "cli/reporting.h"
#include "report/findings_text.h"
#include "review/evaluate.h"
#include "spec/directives.h"
#include "support/text.h"

namespace kettle {
namespace {

std::string submit_command(const fs::path& packed) {
  const Directives directives = read_directives(read_file(packed));
  return shell_line(std::vector<std::string>{
      "popcorn", "submit", "--leaderboard", directives.board.value_or(""), "--gpu",
      directives.gpus.empty() ? "H100" : directives.gpus.front(), "--mode", "leaderboard", packed});
}

}  // namespace

ExitCode run_pack(const Options& options) {
  Reporting reporting(options);
  TerminalReport& report = reporting.terminal();
  Console& out = reporting.out();

  const fs::path output = options.output.empty() ? "submission.py" : options.output;
  Result result = pack(options.request, output, report);
  if (!result.outcome.passed()) return reporting.finish(result);
  out.print_line(printable(fmt::format("packed {} into {}", result.file, output.string())));

  const auto verification =
      options.verifies ? verification_of(options.request, output) : std::nullopt;
  if (verification) {
    result = evaluate(*verification, report).result;
    report.print_verdict(result);
  } else {
    if (options.verifies) result.unchecked.emplace_back("the packed file, for lack of a compiler");
    for (const std::string& line : findings_text(result, out)) out.print_line(line);
  }
  reporting.write_files(result);
  if (!result.outcome.passed() && result.outcome.code != ExitCode::NotRun)
    return result.outcome.code;
  out.print_line("\nTo upload it:\n  " + printable(submit_command(output)));
  return ExitCode::Pass;
}

}  // namespace kettle
