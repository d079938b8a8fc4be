#include "boards/directives.h"
#include "driver/cli/commands.h"
#include "driver/cli/reporting.h"
#include "driver/remote/site.h"
#include "driver/report/findings_text.h"
#include "support/text.h"

namespace kettle {
namespace {

struct PackCommand : Options {
  bool verifies = true;
};

void declare_pack(CLI::App& command, PackCommand& options) {
  add_file(command, "A .cu or .cpp submission", options.request);
  add_run_options(command, options);
  command.add_option("-o,--output", options.output, "Default: submission.py")->type_name("FILE");
  add_gpu_option(command, options.request);
  command.add_flag_callback(
      "--no-verify", [&] { options.verifies = false; }, "Only build it, and do not check it");
}

std::string submit_command(const fs::path& packed, std::string_view text) {
  const Directives directives = read_directives(text);
  return shell_line(std::vector<std::string>{
      "popcorn", "submit", "--leaderboard", directives.board.value_or(""), "--gpu",
      directives.gpus.empty() ? "H100" : directives.gpus.front(), "--mode", "leaderboard", packed});
}

ExitCode run_pack(const PackCommand& options) {
  const fs::path output = options.output.empty() ? "submission.py" : options.output;
  Reporting reporting(options, {{Output::Kind::Packed, "-o", output}});
  TerminalReport& report = reporting.terminal();
  Console& out = reporting.out();

  Site site(options.machines);
  auto [result, text, verification] = site.run(
      {.kind = Work::Kind::Pack, .request = options.request, .packed_name = output}, report);
  const auto may_be_valid = [&outcome = result.outcome] {
    return outcome.passed() || outcome.code == ExitCode::NotRun;
  };
  if (!text.empty()) reporting.write_product(Output::Kind::Packed, text, result);
  if (!may_be_valid() || text.empty()) return reporting.finish(result);
  out.print_line(printable(fmt::format("packed {} into {}", result.file, output.string())));
  if (!verification) return reporting.finish(result);

  if (options.verifies) {
    result = site.run({Work::Kind::Check, *verification}, report).result;
    report.print_verdict(result);
  } else {
    for (const std::string& line : findings_text(result, out)) out.print_line(line);
  }
  reporting.save(result);
  if (!may_be_valid()) return result.outcome.code;
  out.print_line("\nTo upload it:\n  " + printable(submit_command(output, text)));
  return ExitCode::Pass;
}

}  // namespace

void add_pack(Commands& commands) {
  commands.add("pack", "Make a native file into one Python file to upload", declare_pack, run_pack);
}

}  // namespace kettle
