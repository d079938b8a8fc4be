#include "review/pack.h"

#include "cli/reporting.h"
#include "report/findings_text.h"
#include "review/evaluate.h"
#include "spec/directives.h"
#include "support/text.h"

namespace kettle {
namespace {

std::string submit_command(const fs::path& packed, std::string_view text) {
  const Directives directives = read_directives(text);
  return shell_line(std::vector<std::string>{
      "popcorn", "submit", "--leaderboard", directives.board.value_or(""), "--gpu",
      directives.gpus.empty() ? "H100" : directives.gpus.front(), "--mode", "leaderboard", packed});
}

}  // namespace

ExitCode run_pack(const Options& options) {
  const fs::path output = options.output.empty() ? "submission.py" : options.output;
  Reporting reporting(options, {{Output::Kind::Packed, "-o", output}});
  TerminalReport& report = reporting.terminal();
  Console& out = reporting.out();

  auto [result, text, verification] = pack(options.request, output);
  if (result.outcome.passed()) reporting.write_product(Output::Kind::Packed, text, result);
  if (!result.outcome.passed()) return reporting.finish(result);
  out.print_line(printable(fmt::format("packed {} into {}", result.file, output.string())));

  if (options.verifies && verification) {
    result = evaluate(*verification, report);
    report.print_verdict(result);
  } else {
    if (options.verifies) result.unchecked.emplace_back("the packed file, for lack of a compiler");
    for (const std::string& line : findings_text(result, out)) out.print_line(line);
  }
  reporting.save(result);
  if (!result.outcome.passed() && result.outcome.code != ExitCode::NotRun)
    return result.outcome.code;
  out.print_line("\nTo upload it:\n  " + printable(submit_command(output, text)));
  return ExitCode::Pass;
}

}  // namespace kettle
