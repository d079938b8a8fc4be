#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "boards/catalog.h"
#include "boards/directives.h"
#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/evaluate/replay.h"
#include "driver/machine/installation.h"
#include "driver/plan/target.h"
#include "driver/report/console.h"
#include "support/text.h"

namespace kettle {
namespace {

struct NewCommand : Options {
  /// Empty for the board's default.
  std::string language;
};

void declare_new(CLI::App& command, NewCommand& options) {
  command.add_option("BOARD", options.request.board, "As `kettle boards` lists it")
      ->type_name("")
      ->required();
  command.add_option("--lang", options.language, "Default: cuda, or torch on a checkout's board")
      ->type_name("")
      ->check(CLI::IsMember({"cuda", "triton", "cpp", "torch"}));
  command.add_option("-o,--output", options.output, "Default: the board's name")->type_name("FILE");
  add_problems_option(command, options.request);
  add_gpu_option(command, options.request);
}

fs::path starter_for(const Board& board, bool is_built_in, const std::string& language) {
  static const std::map<std::string, std::string> names = {{"cuda", "starter.cu"},
                                                           {"cpp", "starter.cpp"},
                                                           {"triton", "starter.py"},
                                                           {"torch", "starter_torch.py"}};
  if (is_built_in) {
    return installation().starters / board.name / names.at(language.empty() ? "cuda" : language);
  }
  if (!language.empty() && language != "torch") {
    throw UserError(ExitCode::Usage, "{} has no {} starter: only the built-in boards do",
                    board.name, language);
  }
  // A task's sample submission passes, where its template may be only an outline.
  for (const fs::path& file :
       {board.spec.path.parent_path() / "submission.py", board.spec.starter}) {
    if (fs::is_regular_file(file)) return file;
  }
  throw UserError(ExitCode::Usage, "the checkout has no starter for {}", board.name);
}

/// The starter, with its directives and then its contract as a comment.
std::string with_contract(const fs::path& starter, const Board& board, const std::string& gpu) {
  const char* marker = starter.extension() == ".py" ? "#" : "//";
  std::string text = fmt::format("{}!POPCORN leaderboard {}\n", marker, board.name);
  if (!gpu.empty()) text += fmt::format("{}!POPCORN gpu {}\n", marker, gpu);
  for (const std::string_view line : split_lines(trim(board.spec.description))) {
    text += fmt::format("{}{}{}\n", marker, line.empty() ? "" : " ", line);
  }
  text += '\n';
  const std::string code = read_file(starter);
  for (const std::string_view line : split_lines(without_bom(code))) {
    if (directive_words(line).empty()) text += fmt::format("{}\n", line);
  }
  return text;
}

ExitCode run_new(const NewCommand& options) {
  const Catalog catalog(installation().task_specs, options.request.problems);
  const std::string& name = options.request.board;
  const bool is_built_in = catalog.is_built_in(name);
  const Board board = (is_built_in ? Catalog(installation().task_specs, {}) : catalog).find(name);
  const fs::path starter = starter_for(board, is_built_in, options.language);
  const fs::path path =
      options.output.empty() ? fs::path(name + starter.extension().string()) : options.output;
  if (path.extension() != starter.extension()) {
    throw UserError(ExitCode::Usage, "this starter needs a name that ends in {}",
                    starter.extension().string());
  }
  const std::string gpu = choose_target(options.request, {}, board);
  if (!board.spec.gpus.empty() && std::ranges::count(board.spec.gpus, gpu) == 0) {
    throw UserError(ExitCode::Usage, "{} does not run on '{}': name one of {}", name, gpu,
                    fmt::join(board.spec.gpus, ", "));
  }
  if (!create_file(path, with_contract(starter, board, gpu))) {
    throw UserError(ExitCode::Usage, "{} already exists: name another file with -o", path.string());
  }
  const Request trial = {.file = path, .problems = is_built_in ? "" : options.request.problems};
  Console(stdout).print_line(printable(
      fmt::format("wrote {}. Try it:\n  {}", path.string(), replay_command(trial, "test", {}))));
  return ExitCode::Pass;
}

}  // namespace

void add_new(Commands& commands) {
  commands.add("new", "Write a starter that passes", declare_new, run_new);
}

}  // namespace kettle
