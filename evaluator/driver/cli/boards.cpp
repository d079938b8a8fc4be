#include <algorithm>

#include <fmt/ranges.h>

#include "boards/needs.h"
#include "boards/quirks.h"
#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/cli/outputs.h"
#include "driver/plan/python_scripts.h"
#include "driver/plan/task_files.h"
#include "driver/report/console.h"
#include "driver/starters/signature.h"
#include "result/result_json.h"
#include "support/json.h"
#include "support/text.h"

namespace kettle {
namespace {

void declare_boards(CLI::App& boards, Options& options) {
  boards.add_option("BOARD,--board", options.request.board, "Default: list them all")
      ->type_name("");
  add_problems_option(boards, options.request);
  add_task_option(boards, options.request);
  add_json_option(boards, options);
}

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
          {"deadline", board.deadline.empty() ? Json() : Json(board.deadline)},
          {"closed", board.is_closed()},
          {"description", spec.description},
          {"needs", needs_of(board).describe()},
          {"quirks", list_quirks(board)}};
}

/// Only the tensors, though `index` counts the numbers too. Null where they are not known.
Json operands_json(const std::vector<Operand>& operands) {
  Json list = operands.empty() ? Json() : Json::array();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    if (!operand.is_tensor()) continue;
    Json fields = {
        {"index", i}, {"name", operand.name}, {"shape", operand.shape}, {"dtype", operand.dtype}};
    if (!operand.strides.empty()) fields["strides"] = operand.strides;
    list.push_back(fields);
  }
  return list;
}

std::string dialect_of(const Board& board) {
  return board.dialect ? board.dialect->name : "unknown";
}

void print_list(Console& out, const std::vector<Board>& boards) {
  std::size_t width = 0;
  for (const Board& board : boards) width = std::max(width, board.name.size());
  const auto row = [&](std::string_view name, std::string_view engine, std::string_view dialect,
                       std::string_view ranking, std::string_view state, std::string_view summary) {
    return printable(fmt::format("{:{}}  {:8}  {:8}  {:7}  {:6}  {}", name, width, engine, dialect,
                                 ranking, state, summary));
  };
  out.print_line(
      out.styled(Style::Bold, row("board", "engine", "dialect", "ranking", "state", "task")));
  for (const Board& board : boards) {
    const std::string_view description = trim(board.spec.description);
    out.print_line(row(board.name, engine_of(board), dialect_of(board), name_of(board.spec.ranking),
                       board.is_closed() ? "closed" : "open",
                       description.substr(0, description.find('\n'))));
  }
}

/// Throws a bad-spec `UserError` for a fault that a run would meet. Returns what it needs.
std::vector<std::string> validate(const Board& board) {
  std::vector<std::string> needs = needs_of(board).describe();
  if (board.spec.built_in) return needs;
  const TaskOutline outline = outline_task(board, !board.runs_natively());
  board.spec.for_each_case(
      [&](const std::string& line) { outline.require_fitting(line, board.case_rules()); });
  for (const std::string& name : outline.missing_packages) {
    needs.push_back(fmt::format("the Python module {}, which is not installed", name));
  }
  return needs;
}

void print_signature(Console& out, const Signature& signature) {
  std::size_t width = 0;
  for (const auto* operands : {&signature.arguments, &signature.outputs}) {
    for (const Operand& operand : *operands) width = std::max(width, operand.name.size());
  }
  const auto list = [&](const std::string& heading, const std::vector<Operand>& operands) {
    out.print_line(out.styled(Style::Bold, '\n' + heading));
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Operand& operand = operands[i];
      const std::string remark = operand.buffer ? fmt::format("   (argument {})", *operand.buffer)
                                 : std::ranges::count(operand.path, '[') > 1
                                     ? fmt::format("   (data{})", operand.path)
                                     : "";
      out.print_line(printable(
          fmt::format("  {:2}  {:{}}  {}{}", i, operand.name, width, operand.summary(), remark)));
    }
    if (operands.empty()) out.print_line("  not known: " + printable(signature.problem));
  };
  list("arguments, in the first test", signature.arguments);
  if (signature.varies) out.print_line("  Other cases have another number of them.");
  if (signature.arguments.empty()) return;
  const bool is_bare = signature.outputs.empty() || signature.returns == "tensor";
  list(is_bare ? "output" : "outputs, in a " + signature.returns, signature.outputs);
  if (!signature.rule.empty()) out.print_line(out.styled(Style::Bold, "\nchecker"));
  for (const std::string& line : signature.rule) {
    out.print_line((&line == &signature.rule.front() ? "  " : "    ") + printable(line));
  }
}

void print_contract(Console& out, const Board& board, const std::vector<std::string>& needs,
                    const Signature& signature) {
  const TaskSpec& spec = board.spec;
  out.print_line(out.styled(Style::Bold, printable(board.name)));
  for (const std::string_view line : split_lines(trim(spec.description))) {
    out.print_line(line.empty() ? "" : "  " + printable(line));
  }
  const std::string detail = !board.runs_natively() ? ": " + board.why_official()
                             : spec.built_in        ? ""
                                                    : ", with the task's own reference";
  out.print_line(fmt::format("\nengine    {}{}", engine_of(board), detail));
  if (!board.changed_parts.empty()) {
    out.print_line("changed   from the built-in board, in its " + board.changed_parts);
  }
  out.print_line("dialect   " + dialect_of(board));
  out.print_line(fmt::format("ranking   {}", name_of(spec.ranking)));
  out.print_line(fmt::format("timeouts  test {:g} s, benchmark {:g} s, ranked {:g} s",
                             spec.test_timeout, spec.benchmark_timeout, spec.ranked_timeout));
  if (!spec.gpus.empty())
    out.print_line(printable(fmt::format("GPUs      {}", fmt::join(spec.gpus, ", "))));
  if (!board.deadline.empty()) {
    out.print_line(printable(
        fmt::format("deadline  {} UTC{}", board.deadline, board.is_closed() ? ": closed" : "")));
  }
  for (const std::string& need : needs) out.print_line("needs     " + printable(need));
  if (const TaskFile* reference = spec.find_file(reference_file_name)) {
    out.print_line("reference " + printable(reference->source.lexically_normal().string()));
  }
  print_signature(out, signature);

  const std::vector<std::string> quirks = list_quirks(board);
  if (!quirks.empty()) out.print_line(out.styled(Style::Bold, "\nquirks"));
  for (const std::string& quirk : quirks) out.print_line("  " + printable(quirk));

  out.print_line(out.styled(Style::Bold, "\ntests"));
  for (const CaseLine& entry : spec.tests) out.print_line("  " + printable(entry.text));
  out.print_line(out.styled(Style::Bold, "\nbenchmarks"));
  for (const CaseLine& entry : spec.benchmarks) {
    const bool is_ranked = board.ranking() != Ranking::Last || &entry == &spec.benchmarks.back();
    out.print_line("  " + printable(entry.text) + (is_ranked ? "   (ranked)" : ""));
  }
}

ExitCode run_boards(const Options& options) {
  const Request& request = options.request;
  Outputs outputs({{Output::Kind::Json, "--json", options.json}}, {request.task});
  const Catalog catalog = open_catalog(request.problems);
  Console messages(stderr);

  ExitCode code = ExitCode::Pass;
  std::vector<Board> boards;
  std::vector<std::string> needs;
  Signature signature;
  const bool is_one = !request.task.empty() || !request.board.empty();
  if (is_one) {
    boards.push_back(request.task.empty() ? catalog.find(request.board)
                                          : catalog.load(request.task));
    for (const std::string& warning : boards.front().spec.warnings) messages.print_note(warning);
    needs = validate(boards.front());
    signature =
        find_signature(boards.front(), [&](const auto& text) { messages.show_status(text); });
    messages.clear_status();
  } else {
    for (const std::string& name : catalog.names()) {
      try {
        boards.push_back(catalog.find(name));
      } catch (const UserError& error) {  // One broken task should not hide the others.
        messages.print_error(error.what());
        code = ExitCode::BadSpec;
      }
    }
  }

  for (const Board& board : boards) outputs.protect(board.spec.paths());
  if (Console out(stdout); !outputs.uses_stdout()) {
    is_one ? print_contract(out, boards.front(), needs, signature) : print_list(out, boards);
  }
  Json document = {{"schema", json_schema_version}, {"boards", Json::array()}};
  for (const Board& board : boards) document["boards"].push_back(board_json(board));
  if (is_one) {
    document["boards"][0]["arguments"] = operands_json(signature.arguments);
    document["boards"][0]["outputs"] = operands_json(signature.outputs);
  }
  outputs.write(Output::Kind::Json, to_text(document, 2) + '\n');
  return code;
}

}  // namespace

void add_boards(Commands& commands) {
  commands.add("boards", "List the boards, or show one's contract", declare_boards, run_boards);
}

}  // namespace kettle
