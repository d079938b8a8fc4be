// The command line's grammar. CLI11 is slow to compile, so no other file includes it.

#include <cmath>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "report/console.h"
#include "support/text.h"

namespace kettle {
namespace {

void add_json_option(CLI::App& command, Options& options) {
  command.add_option("--json", options.json, "Write the result as JSON; - for stdout")
      ->type_name("PATH");
}

void add_problems_option(CLI::App& command, Request& request) {
  command.add_option("--problems", request.problems, "A checkout of gpu-mode/reference-kernels")
      ->type_name("DIR")
      ->envname("KETTLE_PROBLEMS");
}

void add_task_option(CLI::App& command, Request& request) {
  command.add_option("--task", request.task, "One task.yml, or its folder")->type_name("PATH");
}

void add_gpu_option(CLI::App& command, Request& request) {
  command
      .add_option("--gpu", request.gpu, "The board's GPU that it is for; default: the directive")
      ->type_name("NAME");
}

void set_secret_seed(Request& request, const std::string& text) {
  request.secret_seed = parse_integer(text);
  if (!request.secret_seed || *request.secret_seed < 0 || *request.secret_seed > INT32_MAX) {
    throw UserError(ExitCode::Usage, "--secret-seed must be from 0 to {}, not '{}'", INT32_MAX,
                    text);
  }
}

void set_timeout(Request& request, double seconds) {
  if (std::isnan(seconds) || seconds <= 0)
    throw UserError(ExitCode::Usage, "--timeout must be above zero");
  request.timeout_seconds = seconds;
}

/// A command that takes a submission, and may run it.
CLI::App& add_file_command(CLI::App& app, const char* name, const char* summary,
                           const char* file_kinds, Options& options) {
  Request& request = options.request;
  CLI::App& command = *app.add_subcommand(name, summary);
  command.add_option("FILE", request.file, file_kinds)->type_name("")->required();
  command
      .add_option("--board,--leaderboard", request.board, "Default: the file's POPCORN directive")
      ->type_name("NAME");
  add_problems_option(command, request);
  add_task_option(command, request);
  command.add_option("--device", request.device, "Default: the first GPU, else the CPU")
      ->type_name("cpu|cuda|cuda:N");
  command
      .add_option("--case", request.cases, "Run this, as \"size: 1025; seed: 1\", not the spec's")
      ->type_name("CASE")
      ->allow_extra_args(false);
  add_json_option(command, options);
  command.add_flag("--cold", request.cold, "Use no warm worker");
  return command;
}

CLI::App& add_evaluation(CLI::App& app, const char* name, const char* summary, Options& options) {
  Request& request = options.request;
  CLI::App& command =
      add_file_command(app, name, summary, "A .py, .cu, .cpp or .so submission", options);
  command.add_option("--engine", request.engine, "Kettle's harness, or the task's own eval.py")
      ->type_name("")
      ->check(CLI::IsMember({"native", "official"}));
  command.add_flag("--all-cases", request.all_cases, "Time every benchmark, not only those ranked");
  command
      .add_option_function<std::string>(
          "--secret-seed", [&](const std::string& text) { set_secret_seed(request, text); },
          "Mix seeds as the board's secret run does")
      ->type_name("N");
  command
      .add_option_function<double>(
          "--timeout", [&](double seconds) { set_timeout(request, seconds); },
          "For each phase; default from the spec")
      ->type_name("SECONDS");
  command.add_flag("--watch", options.watch, "Run again on each save");
  return command;
}

CLI::App& add_mode(CLI::App& app, Phase phase, const char* summary, Options& options) {
  CLI::App& command = add_evaluation(app, name_of(phase), summary, options);
  command.add_flag_callback(
      "--no-explain", [&] { options.request.explains = false; },
      "Do not look for the cause of a failure");
  return command;
}

void set_seed_count(Request& request, const std::string& text) {
  request.seeds = parse_integer(text);
  if (request.seeds < 0) {
    throw UserError(ExitCode::Usage, "--seeds must be a whole number from 0 up, not '{}'", text);
  }
}

CLI::App& add_check(CLI::App& app, Options& options) {
  Request& request = options.request;
  CLI::App& command = add_evaluation(app, "check", "Say whether it is safe to upload", options);
  command.add_flag("--static", request.only_static, "Apply only the upload rules");
  add_gpu_option(command, request);
  command
      .add_option_function<std::string>(
          "--seeds", [&](const std::string& text) { set_seed_count(request, text); },
          "Secret seeds to try on each case; default: what a few seconds allow")
      ->type_name("N");
  return command;
}

CLI::App& add_new(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("new", "Write a starter that passes");
  command.add_option("BOARD", options.request.board, "As `kettle boards` lists it")
      ->type_name("")
      ->required();
  command.add_option("--lang", options.language, "Default: cuda")
      ->type_name("")
      ->check(CLI::IsMember({"cuda", "triton", "cpp", "torch"}));
  command.add_option("-o,--output", options.output, "Default: the board's name")->type_name("FILE");
  return command;
}

CLI::App& add_pack(CLI::App& app, Options& options) {
  CLI::App& command =
      add_file_command(app, "pack", "Make a native file into one Python file to upload",
                       "A .cu or .cpp submission", options);
  command.add_option("-o,--output", options.output, "Default: submission.py")->type_name("FILE");
  add_gpu_option(command, options.request);
  command.add_flag_callback(
      "--no-verify", [&] { options.verifies = false; }, "Do not check the packed file");
  return command;
}

/// Names the word that CLI11 did not know, and the nearest that it does.
std::optional<std::string> suggestion(CLI::App& app) {
  const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
  if (unknown.empty()) return std::nullopt;
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  std::vector<std::string> known;
  if (app.get_subcommands().empty() && !word.starts_with('-')) {
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
    return fmt::format("unknown command '{}'; did you mean '{}'?", word, nearest_name(word, known));
  }
  if (app.get_subcommands().empty() || !word.starts_with("--")) return std::nullopt;
  for (const CLI::Option* option : app.get_subcommands().front()->get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  return fmt::format("unknown option '{}'; did you mean '{}'?", word, nearest_name(word, known));
}

ExitCode run(int argc, char** argv) {
  Options options;
  bool ranked_only = false;
  CLI::App app("Evaluates GPU MODE leaderboard submissions on this machine.", "kettle");
  app.set_version_flag("--version", "kettle " KETTLE_VERSION);
  app.get_formatter()->column_width(32);
  app.require_subcommand(1);

  const auto& test = add_mode(app, Phase::Test, "Check a submission on the test cases", options);
  const auto& benchmark = add_mode(app, Phase::Benchmark, "Check it once, then time it", options);
  add_mode(app, Phase::Leaderboard, "Test, benchmark and rank it, as an upload would", options)
      .add_flag("--ranked-only", ranked_only, "Skip the test and benchmark phases");
  const CLI::App& check = add_check(app, options);
  const CLI::App& start = add_new(app, options);
  const CLI::App& pack = add_pack(app, options);

  CLI::App& boards = *app.add_subcommand("boards", "List the boards, or show one's contract");
  boards.add_option("BOARD,--board", options.request.board, "Default: list them all")
      ->type_name("");
  add_problems_option(boards, options.request);
  add_task_option(boards, options.request);
  add_json_option(boards, options);

  CLI::App& doctor = *app.add_subcommand("doctor", "Compare this machine with the board's");
  add_problems_option(doctor, options.request);
  add_json_option(doctor, options);

  const CLI::App& stop = *app.add_subcommand("stop", "End the warm workers");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return ExitCode::Pass;
  } catch (const CLI::ParseError& error) {
    if (argc == 1) std::fputs(app.help().c_str(), stderr);
    throw UserError(ExitCode::Usage, "{}",
                    suggestion(app).value_or(fmt::format("{}; see --help", error.what())));
  }

  if (start) return run_new(options);
  if (pack) return run_pack(options);
  if (boards) return run_boards(options);
  if (doctor) return run_doctor(options);
  if (stop) return run_stop();
  options.request.is_check = check.parsed();
  if (test || benchmark) {
    options.request.phases = {test ? Phase::Test : Phase::Benchmark};
  } else if (ranked_only) {
    options.request.phases = {Phase::Leaderboard};
  } else {
    options.request.phases = {Phase::Test, Phase::Benchmark, Phase::Leaderboard};
  }
  return run_evaluate(options);
}

int report_error(const std::exception& error, ExitCode code) {
  Console console(stderr);
  console.print_line(console.styled(Style::Bad, "error: ") + printable(error.what()));
  return static_cast<int>(code);
}

}  // namespace
}  // namespace kettle

int main(int argc, char** argv) {
  try {
    return static_cast<int>(kettle::run(argc, argv));
  } catch (const kettle::UserError& error) {
    return kettle::report_error(error, error.code());
  } catch (const std::exception& error) {
    return kettle::report_error(error, kettle::ExitCode::Error);
  }
}
