#include <algorithm>

#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/cli/outputs.h"
#include "driver/report/console.h"
#include "driver/report/pages/history_page.h"
#include "driver/report/pages/results_page.h"
#include "support/folders.h"

namespace kettle {
namespace {

void declare_report(CLI::App& command, Options& options) {
  command.add_option("RESULTS", options.files, "Files that --json wrote, run:ID or run:best")
      ->type_name("");
  command
      .add_option("--board,--leaderboard", options.request.board,
                  "With no results, the history of this board; else the board of run:best")
      ->type_name("NAME");
  command.add_option("--html,-o,--output", options.html, "Default: report.html")->type_name("PATH");
}

/// A result of 30,000 timed cases, with a hundred samples each, has about 100 MB.
constexpr std::size_t max_result_bytes = std::size_t{256} << 20;

/// A saved result has no note, but its run has. Its `run_id` may be from another history.
void add_note(ShownResult& result) {
  try {
    if (!result.run_id || !fs::exists(History::file())) return;
    const History history;
    for (const PastRun& run : history.list({.id = result.run_id})) {
      if (read_result("", history.result_of(run.id)).identity == result.identity)
        result.note = run.note;
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a file needs no history.
  }
}

ShownResult result_named(const std::string& name, const Request& request) {
  std::string place;
  try {
    std::string json;
    if (names_a_run(name)) {
      const History history;
      json = history.result_of(find_run(history, name, request).id);
    } else {
      json = read_file(name, max_result_bytes);
    }
    place = name + ": ";
    ShownResult result = read_result(name, json);
    add_note(result);
    return result;
  } catch (const std::runtime_error& error) {
    throw UserError(ExitCode::Usage, "{}{}", place, error.what());
  }
}

std::string page_for(const Options& options) {
  if (options.files.empty()) return history_page(History(), {.board = options.request.board});
  std::vector<ShownResult> results;
  results.reserve(options.files.size());
  for (const std::string& name : options.files)
    results.push_back(result_named(name, options.request));
  return results_page(results);
}

ExitCode run_report(const Options& options) {
  const bool has_board = !options.request.board.empty();
  if (options.files.empty() && !has_board)
    throw UserError(ExitCode::Usage, "RESULTS or --board is required; see --help");
  if (has_board && !options.files.empty() && std::ranges::none_of(options.files, names_a_run)) {
    throw UserError(ExitCode::Usage,
                    "--board reports a board's history: leave out either it or the files");
  }
  const std::string path = options.html.empty() ? "report.html" : options.html;
  std::set<fs::path> inputs(options.files.begin(), options.files.end());
  if (environment_variable("KETTLE_DATA_DIR") || environment_variable("HOME"))
    inputs.insert(History::file());
  const Outputs outputs({{Output::Kind::Page, "--html", path}}, inputs);
  outputs.write(Output::Kind::Page, page_for(options));
  if (!outputs.uses_stdout()) Console(stdout).print_line(printable("wrote " + path));
  return ExitCode::Pass;
}

}  // namespace

void add_report(Commands& commands) {
  commands.add("report", "Make results, or a board's history, into one offline page",
               declare_report, run_report);
}

}  // namespace kettle
