#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/cli/outputs.h"
#include "driver/report/console.h"
#include "driver/report/html.h"
#include "support/json.h"

namespace kettle {
namespace {

using Kind = Output::Kind;

struct ShowCommand : Options {
  std::string run;
};

void declare_show(CLI::App& command, ShowCommand& options) {
  Request& request = options.request;
  command.add_option("RUN", options.run, "Its number, or best")->type_name("")->required();
  command.add_option("-o,--output", options.output, "Write its source; - for stdout")
      ->type_name("FILE");
  command.add_option("--board,--leaderboard", request.board, "For best; default: the last run's")
      ->type_name("NAME");
  add_task_option(command, request);
  command.add_option("--case", request.cases, "For best: timed on these")
      ->type_name("CASE")
      ->allow_extra_args(false);
  command.add_option("--device", request.device, "For best: timed there")->type_name("cpu|cuda");
  add_json_option(command, options);
  command.add_option("--html", options.html, "Write the result as one offline page")
      ->type_name("PATH");
}

void print_cases(Console& out, const std::string& phase, const Json& ran) {
  out.print_line(out.styled(Style::Bold, '\n' + printable(phase)));
  const Json& program = ran.at("run");
  const Json flat = program.is_null() ? Json::object() : program.at("result");
  for (std::size_t index = 0; const Json& one : ran.at("cases")) {
    const std::string key = fmt::format("{}.{}.", phase == "test" ? "test" : "benchmark", index++);
    std::string detail = flat.value(key + "error", "");
    if (flat.contains(key + "mean")) {
      const auto seconds = [&](const char* name) {
        return std::stod(flat.value(key + name, "0")) / 1e9;
      };
      detail = format_score({seconds("mean"), seconds("err")});
    }
    out.print_line(printable(
        fmt::format("  {}  {}", one.at("passed") ? "pass" : "FAIL", one.value("case", ""))));
    if (!detail.empty()) out.print_line("        " + printable(detail));
  }
}

void print_run(Console& out, const PastRun& run, const SourceFiles& files, const Json& result) {
  out.print_line(out.styled(
      Style::Bold, printable(fmt::format("run {}: {} {}", run.id, run.command, run.file))));
  const auto fact = [&](const char* label, const std::string& text) {
    if (!text.empty()) out.print_line(fmt::format("  {:8}{}", label, printable(text)));
  };
  fact("time", run.time);
  fact("board", run.league.board);
  fact("device", run.league.device_kind);
  fact("note", run.note);
  for (const auto& [path, bytes] : files) fact(path == run.path ? "source" : "with", path);
  for (const auto& [phase, ran] : result.at("runs").items()) print_cases(out, phase, ran);
  for (const Json& finding : result.at("findings")) {
    out.print_line();
    out.print_line(printable(fmt::format("{}: {}: {}", finding.value("severity", ""),
                                         finding.value("code", ""), finding.value("message", ""))));
    fact("fix:", finding.value("fix", ""));
  }
  const std::string error = result.value("error", "");
  out.print_line();
  out.print_line(printable(run.verdict + (run.score       ? "   score " + format_score(*run.score)
                                          : error.empty() ? ""
                                                          : ": " + error)));
}

ExitCode run_show(const ShowCommand& options) {
  const Outputs outputs({{Kind::Json, "--json", options.json},
                         {Kind::Page, "--html", options.html},
                         {Kind::Tuned, "-o", options.output}},
                        {History::file()});
  const History history;
  const PastRun run = find_run(history, options.run, options.request);
  const std::string result = history.result_of(run.id);
  const SourceFiles files = history.files_of(run.id);
  if (!files.contains(run.path) || !Json::accept(result)) {
    throw UserError(ExitCode::Usage, "{} is damaged: run {} is not whole", History::file().string(),
                    run.id);
  }
  outputs.write(Kind::Json, result);
  if (outputs.has(Kind::Page)) outputs.write(Kind::Page, html_page({html_section(result)}));
  outputs.write(Kind::Tuned, files.at(run.path));

  Console out(stdout);
  if (outputs.uses_stdout()) return ExitCode::Pass;
  if (options.output.empty()) {
    print_run(out, run, files, Json::parse(result));
  } else {
    out.print_line(printable(
        fmt::format("wrote the source of run {} to {}", run.id, options.output.string())));
    if (files.size() > 1)
      Console(stderr).print_note(
          fmt::format("it also read other files, which run:{} has as they were.", run.id));
  }
  return ExitCode::Pass;
}

}  // namespace

void add_show(Commands& commands) {
  commands.add("show", "Show a past run, or write its source", declare_show, run_show);
}

}  // namespace kettle
