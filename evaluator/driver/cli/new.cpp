#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "boards/catalog.h"
#include "boards/directives.h"
#include "boards/needs.h"
#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/evaluate/replay.h"
#include "driver/machine/installation.h"
#include "driver/plan/python_scripts.h"
#include "driver/plan/target.h"
#include "driver/report/console.h"
#include "driver/starters/starters.h"
#include "support/text.h"

namespace kettle {
namespace {

struct NewCommand : Options {
  /// Empty for the board's default.
  std::string language;
};

void declare_new(CLI::App& command, NewCommand& options) {
  auto* board = command.add_option("BOARD", options.request.board, "As `kettle boards` lists it")
                    ->type_name("");
  command.add_option("--lang", options.language, "Default: cuda, or a task's sample in torch")
      ->type_name("")
      ->check(CLI::IsMember({"cuda", "triton", "cpp", "torch"}));
  command.add_option("-o,--output", options.output, "Default: the board's name")->type_name("FILE");
  add_problems_option(command, options.request);
  add_task_option(command, options.request);
  board->excludes("--task");
  add_gpu_option(command, options.request);
}

struct Starter {
  std::string extension;
  std::string code;
  /// Set where it is generated, and so has no kernel yet.
  std::vector<std::string> contract;
};

Starter read_starter(const fs::path& file) {
  return {file.extension(), read_file(file)};
}

Starter built_in_starter(const Board& board, const std::string& language) {
  static const std::map<std::string, std::string> names = {{"cuda", "starter.cu"},
                                                           {"cpp", "starter.cpp"},
                                                           {"triton", "starter.py"},
                                                           {"torch", "starter_torch.py"}};
  return read_starter(installation().starters / board.name /
                      names.at(language.empty() ? "cuda" : language));
}

Starter starter_for(const Board& board, const std::string& language) {
  if (language.empty() || language == "torch") {
    // A task's sample submission passes, where its template may be only an outline.
    for (const fs::path& file :
         {board.spec.path.parent_path() / "submission.py", board.spec.starter}) {
      if (fs::is_regular_file(file)) return read_starter(file);
    }
  }
  if (language == "torch" || language == "cpp") {
    throw UserError(ExitCode::Usage, "{} has no {} starter: try --lang cuda or --lang triton",
                    board.name, language);
  }
  Console messages(stderr);
  const Signature signature =
      find_signature(board, [&](const auto& text) { messages.show_status(text); });
  if (const std::string reason = why_no_starter(signature); !reason.empty()) {
    throw UserError(signature.is_machines_lack ? ExitCode::NotRun : ExitCode::Usage,
                    "no starter can be written for {}, since {}", board.name, reason);
  }
  if (language == "triton") return {".py", triton_starter(signature), contract_lines(signature)};
  return {".cu", cuda_starter(signature), contract_lines(signature)};
}

/// The starter, with its directives and then its contract as a comment.
std::string with_contract(const Starter& starter, const Board& board, const std::string& gpu) {
  const char* marker = starter.extension == ".py" ? "#" : "//";
  std::string text = fmt::format("{}!POPCORN leaderboard {}\n", marker, printable(board.name));
  if (!gpu.empty()) text += fmt::format("{}!POPCORN gpu {}\n", marker, printable(gpu));
  const auto comment = [&](std::string_view line) {
    // In C++, a backslash at the end would take the next line into the comment.
    text += fmt::format("{}{}{}{}\n", marker, line.empty() ? "" : " ", line,
                        trim(line).ends_with('\\') ? "." : "");
  };
  if (starter.contract.empty())
    std::ranges::for_each(split_lines(trim(board.spec.description)), comment);
  std::ranges::for_each(starter.contract, comment);
  text += '\n';
  for (const std::string_view line : split_lines(without_bom(starter.code))) {
    if (directive_words(line).empty()) text += fmt::format("{}\n", line);
  }
  return text;
}

ExitCode run_new(const NewCommand& options) {
  const Request& request = options.request;
  if (request.board.empty() && request.task.empty()) {
    throw UserError(ExitCode::Usage, "name a board, as `kettle boards` lists it, or pass --task");
  }
  const Catalog catalog = open_catalog(request.problems);
  const bool is_built_in = catalog.is_built_in(request.board);
  const Board board = is_built_in ? Catalog(installation().task_specs, {}).find(request.board)
                      : request.task.empty() ? catalog.find(request.board)
                                             : catalog.load(request.task);
  const std::string gpu = choose_target(request, {}, board);
  if (!board.spec.gpus.empty() && std::ranges::count(board.spec.gpus, gpu) == 0) {
    throw UserError(ExitCode::Usage, "{} does not run on '{}': name one of {}", board.name, gpu,
                    fmt::join(board.spec.gpus, ", "));
  }
  const Starter starter = is_built_in ? built_in_starter(board, options.language)
                                      : starter_for(board, options.language);
  const fs::path path = options.output.empty()
                            ? fs::path(replace_all(board.name, "/", "_") + starter.extension)
                            : options.output;
  if (path.extension() != starter.extension) {
    throw UserError(ExitCode::Usage, "this starter needs a name that ends in {}",
                    starter.extension);
  }
  if (!create_file(path, with_contract(starter, board, gpu))) {
    throw UserError(ExitCode::Usage, "{} already exists: name another file with -o", path.string());
  }
  if (starter.extension == ".cu" && is_ranked_on_amd(board.spec)) {
    Console(stderr).print_note(fmt::format(
        "{} runs on AMD's GPUs, which take no CUDA file. This one runs only here.", board.name));
  }
  const Request trial = {
      .file = path, .problems = is_built_in ? "" : request.problems, .task = request.task};
  Console(stdout).print_line(printable(
      fmt::format("wrote {}. {}:\n  {}", path.string(),
                  starter.contract.empty() ? "Try it" : "Its kernel is still to write. Then try it",
                  replay_command(trial, "test", {}))));
  return ExitCode::Pass;
}

}  // namespace

void add_new(Commands& commands) {
  commands.add("new", "Write a starter for a board", declare_new, run_new);
}

}  // namespace kettle
