#include <algorithm>

#include "driver/build/source.h"
#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/cli/outputs.h"
#include "driver/report/console.h"
#include "driver/report/pages/history_page.h"
#include "result/result_json.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t runs_on_a_screen = 30;

struct LogCommand : Options {
  fs::path file;
  std::optional<std::int64_t> limit;
};

void declare_log(CLI::App& command, LogCommand& options) {
  command.add_option("--board,--leaderboard", options.request.board, "Only this board's")
      ->type_name("NAME");
  command.add_option("--file", options.file, "Only this file's")->type_name("FILE");
  command
      .add_option("-n,--limit", options.limit,
                  "Only the newest; default: 30, all in JSON, and 10,000 on a page")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  add_json_option(command, options);
  command.add_option("--html", options.html, "Write their scores and diffs as one offline page")
      ->type_name("PATH");
}

Json run_json(const PastRun& run) {
  Json json;  // Field by field, since a list of pairs is slow for a long history.
  json["id"] = run.id;
  json["time"] = run.time;
  json["command"] = run.command;
  json["board"] = or_null(run.league.board);
  json["file"] = run.file;
  json["source_hash"] = run.source_hash;
  json["device"] = or_null(run.device);
  json["verdict"] = run.verdict;
  json["score_s"] = run.score ? Json(run.score->value) : Json();
  json["score_err_s"] = run.score ? Json(run.score->error) : Json();
  json["note"] = or_null(run.note);
  return json;
}

void print_runs(Console& out, std::span<const PastRun> runs) {
  std::vector<std::vector<std::string>> rows = {
      {"run", "time, UTC", "command", "board", "device", "verdict", "score", "file", "note"}};
  for (const PastRun& run : runs) {
    constexpr std::size_t to_the_minute = 16;
    rows.push_back({std::to_string(run.id),
                    replace_all(run.time.substr(0, to_the_minute), "T", " "), run.command,
                    run.league.board, run.device, run.verdict,
                    run.score ? format_score(*run.score) : "", run.file, run.note});
  }
  std::vector<std::size_t> widths(rows.front().size());
  for (auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(replace_all(row[i], "\n", " "));
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      line += fmt::format("{:{}}  ", row[i], widths[i]);
    line += row.back();
    line = std::string(trim(line));
    out.print_line(&row == &rows.front() ? out.styled(Style::Bold, line) : line);
  }
}

ExitCode run_log(const LogCommand& options) {
  const Outputs outputs(
      {{Output::Kind::Json, "--json", options.json}, {Output::Kind::Page, "--html", options.html}},
      {options.file, History::file()});
  RunFilter filter = {.board = options.request.board, .limit = options.limit};
  if (!options.file.empty()) filter.path = Source{.path = options.file}.absolute_path();
  const History history;
  if (outputs.has(Output::Kind::Page))
    outputs.write(Output::Kind::Page, history_page(history, filter));
  if (!filter.limit && !outputs.has(Output::Kind::Json)) filter.limit = runs_on_a_screen + 1;
  const std::vector<PastRun> runs = history.list(filter);

  if (Console out(stdout); !outputs.uses_stdout()) {
    const auto shown = std::min(std::ssize(runs), options.limit.value_or(runs_on_a_screen));
    runs.empty() ? out.print_line("no runs") : print_runs(out, std::span(runs).first(shown));
    if (shown < std::ssize(runs)) out.print_line("There are older ones: pass --limit.");
    if (outputs.has(Output::Kind::Page)) out.print_line(printable("wrote " + options.html));
  }
  Json listed = Json::array();
  for (const PastRun& run : runs) listed.push_back(run_json(run));
  Json document = {{"schema", json_schema_version}};
  document["history"] = std::move(listed);
  outputs.write(Output::Kind::Json, to_text(document, 2) + '\n');
  return ExitCode::Pass;
}

}  // namespace

void add_log(Commands& commands) {
  commands.add("log", "List past runs, newest first", declare_log, run_log);
}

}  // namespace kettle
