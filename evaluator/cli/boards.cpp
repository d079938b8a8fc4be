#include <algorithm>

#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/output_file.h"
#include "report/console.h"
#include "result/result_json.h"
#include "runner/installation.h"
#include "spec/catalog.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

const char* engine_of(const Board& board) {
  return board.runs_natively() ? "native" : "official";
}

/// Each case as an object, the way that `task.yml` lists it.
Json cases_json(const std::vector<CaseLine>& cases) {
  Json list = Json::array();
  for (const CaseLine& entry : cases) {
    Json& fields = list.emplace_back(Json::object());
    for (const std::string_view pair : split(entry.text, ';')) {
      const std::size_t colon = pair.find(':');
      const std::string_view text = trim(pair.substr(colon + 1));
      const Json value = Json::parse(text == "True" || text == "False" ? lower_case(text) : text,
                                     nullptr, /*allow_exceptions=*/false);
      fields[std::string(trim(pair.substr(0, colon)))] = value.is_discarded() ? Json(text) : value;
    }
  }
  return list;
}

Json board_json(const Board& board) {
  const TaskSpec& spec = board.spec;
  return {{"name", board.name},
          {"dialect", board.dialect ? Json(board.dialect->name) : Json()},
          {"engine", engine_of(board)},
          {"ranking_by", name_of(spec.ranking)},
          {"tests", cases_json(spec.tests)},
          {"benchmarks", cases_json(spec.benchmarks)},
          {"timeouts",
           {{"test", spec.test_timeout},
            {"benchmark", spec.benchmark_timeout},
            {"leaderboard", spec.ranked_timeout}}},
          {"gpus", spec.gpus},
          {"description", spec.description}};
}

void print_list(Console& out, const std::vector<Board>& boards) {
  std::size_t width = 0;
  for (const Board& board : boards) width = std::max(width, board.name.size());
  const auto row = [&](std::string_view name, std::string_view engine, std::string_view ranking,
                       std::string_view summary) {
    return printable(fmt::format("{:{}}  {:8}  {:7}  {}", name, width, engine, ranking, summary));
  };
  out.print_line(out.styled(Style::Bold, row("board", "engine", "ranking", "task")));
  for (const Board& board : boards) {
    const std::string_view description = trim(board.spec.description);
    out.print_line(row(board.name, engine_of(board), name_of(board.spec.ranking),
                       description.substr(0, description.find('\n'))));
  }
}

void print_contract(Console& out, const Board& board) {
  const TaskSpec& spec = board.spec;
  out.print_line(out.styled(Style::Bold, printable(board.name)));
  for (const std::string_view line : split_lines(trim(spec.description))) {
    out.print_line(line.empty() ? "" : "  " + printable(line));
  }
  out.print_line(fmt::format("\nengine    {}", engine_of(board)));
  out.print_line(
      fmt::format("dialect   {}", board.dialect ? board.dialect->name : "not recognised"));
  out.print_line(fmt::format("ranking   {}", name_of(spec.ranking)));
  out.print_line(fmt::format("timeouts  test {:g} s, benchmark {:g} s, ranked {:g} s",
                             spec.test_timeout, spec.benchmark_timeout, spec.ranked_timeout));
  if (!spec.gpus.empty())
    out.print_line(printable(fmt::format("GPUs      {}", fmt::join(spec.gpus, ", "))));

  out.print_line(out.styled(Style::Bold, "\ntests"));
  for (const CaseLine& entry : spec.tests) out.print_line("  " + printable(entry.text));
  out.print_line(out.styled(Style::Bold, "\nbenchmarks"));
  for (const CaseLine& entry : spec.benchmarks) {
    const bool is_ranked = spec.ranking != Ranking::Last || &entry == &spec.benchmarks.back();
    out.print_line("  " + printable(entry.text) + (is_ranked ? "   (ranked)" : ""));
  }
}

}  // namespace

ExitCode run_boards(const Options& options) {
  const Request& request = options.request;
  const OutputFile json("--json", options.json);
  const Catalog catalog(installation().task_specs, request.problems);
  Console messages(stderr);

  ExitCode code = ExitCode::Pass;
  std::vector<Board> boards;
  const bool is_one = !request.task.empty() || !request.board.empty();
  if (is_one) {
    boards.push_back(request.task.empty() ? catalog.find(request.board)
                                          : catalog.load(request.task));
  } else {
    for (const std::string& name : catalog.names()) {
      try {
        boards.push_back(catalog.find(name));
      } catch (const UserError& error) {  // One broken task should not hide the others.
        messages.print_line(messages.styled(Style::Bad, "error: ") + printable(error.what()));
        code = ExitCode::BadSpec;
      }
    }
  }

  if (Console out(stdout); !json.is_stdout()) {
    is_one ? print_contract(out, boards.front()) : print_list(out, boards);
  }
  Json document = {{"schema", json_schema_version}, {"boards", Json::array()}};
  for (const Board& board : boards) document["boards"].push_back(board_json(board));
  json.write(to_text(document, 2) + '\n');
  return code;
}

}  // namespace kettle
