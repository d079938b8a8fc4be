// The command line's grammar. CLI11 is slow to compile, so no other file includes it.

#include <cmath>
#include <sstream>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/old_results.h"
#include "report/console.h"
#include "support/temporary_folder.h"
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

template <typename Number>
CLI::Option* add_positive_option(CLI::App& command, const char* name, Number& target,
                                 const char* help) {
  const auto set = [name, &target](double value) {
    if (std::isnan(value) || value <= 0)
      throw UserError(ExitCode::Usage, "{} must be above zero", name);
    target = value;
  };
  return command.add_option_function<double>(name, set, help);
}

/// "0.5%", or "0.5": either way a percentage.
double parse_threshold(const std::string& text) {
  char* end = nullptr;
  const double percentage = std::strtod(text.c_str(), &end);
  const std::string_view rest = end;
  if ((!rest.empty() && rest != "%") || !std::isnormal(percentage) || percentage < 0) {
    throw UserError(ExitCode::Usage, "--threshold must be a percentage above zero, not '{}'", text);
  }
  return percentage / 100;
}

void add_file(CLI::App& command, const char* kinds, Request& request) {
  command.add_option("FILE", request.file, kinds)->type_name("")->required();
}

/// The options of every command that may run a submission.
void add_run_options(CLI::App& command, Options& options) {
  Request& request = options.request;
  command
      .add_option("--board,--leaderboard", request.board, "Default: the file's POPCORN directive")
      ->type_name("NAME");
  add_problems_option(command, request);
  add_task_option(command, request);
  command.add_option("--device", request.device, "Default: the first GPU, else the CPU")
      ->type_name("cpu|cuda|cuda:N")
      ->take_last();
  command
      .add_option("--case", request.cases, "Run this, as \"size: 1025; seed: 1\", not the spec's")
      ->type_name("CASE")
      ->allow_extra_args(false);
  command.add_flag("--all-cases", request.all_cases, "Time every benchmark, not only those ranked");
  command
      .add_option_function<std::string>(
          "--secret-seed", [&](const std::string& text) { set_secret_seed(request, text); },
          "Mix seeds as the board's secret run does")
      ->type_name("N");
  add_positive_option(command, "--timeout", request.timeout_seconds,
                      "For each phase; default from the spec")
      ->type_name("SECONDS");
  command.add_flag("--small-flush", request.small_flush,
                   "Time a board whose cache flush does not fit");
  command.add_flag("--cold", request.cold, "Use no warm worker");
  add_json_option(command, options);
  command.add_option("--html", options.html, "Write the result as one offline page")
      ->type_name("PATH");
  command
      .add_option("--benchmark-out", options.benchmark_out,
                  "Write the times as Google Benchmark's JSON")
      ->type_name("PATH");
}

CLI::App& add_evaluation(CLI::App& app, const char* name, const char* summary, Options& options) {
  CLI::App& command = *app.add_subcommand(name, summary);
  add_file(command, "A .py, .cu, .cpp or .so submission", options.request);
  add_run_options(command, options);
  command
      .add_option("--engine", options.request.engine, "Kettle's harness, or the task's own eval.py")
      ->type_name("")
      ->check(CLI::IsMember({"native", "official"}));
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
  command.add_option("--lang", options.language, "Default: cuda, or torch on a checkout's board")
      ->type_name("")
      ->check(CLI::IsMember({"cuda", "triton", "cpp", "torch"}));
  command.add_option("-o,--output", options.output, "Default: the board's name")->type_name("FILE");
  add_problems_option(command, options.request);
  return command;
}

CLI::App& add_pack(CLI::App& app, Options& options) {
  CLI::App& command =
      *app.add_subcommand("pack", "Make a native file into one Python file to upload");
  add_file(command, "A .cu or .cpp submission", options.request);
  add_run_options(command, options);
  command.add_option("-o,--output", options.output, "Default: submission.py")->type_name("FILE");
  add_gpu_option(command, options.request);
  command.add_flag_callback(
      "--no-verify", [&] { options.verifies = false; }, "Do not check the packed file");
  return command;
}

CLI::App& add_compare(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("compare", "Tell a real speed-up from noise");
  command
      .add_option("FILES", options.files,
                  "The baseline, then the others; each may be FILE@REVISION")
      ->type_name("")
      ->required()
      ->expected(2, -1);
  add_run_options(command, options);
  add_positive_option(command, "--budget", options.stakes.budget_seconds,
                      "The longest to sample for; default 10")
      ->type_name("SECONDS");
  command
      .add_option_function<std::string>(
          "--threshold",
          [&](const std::string& text) { options.stakes.threshold = parse_threshold(text); },
          "Times this close are the same; default 0.5%")
      ->type_name("PERCENT");
  command.add_flag("--fail-if-slower", options.fails_if_slower, "Exit with 6 if any is slower");
  return command;
}

CLI::App& add_sweep(CLI::App& app, Options& options) {
  SweepOptions& sweep = options.sweep;
  CLI::App& command = *app.add_subcommand("sweep", "Find the best values for a file's constants");
  add_file(command, "A .py, .cu or .cpp submission", options.request);
  command
      .add_option("--param", sweep.parameters,
                  "A constant or macro, and its values; may be repeated")
      ->type_name("NAME=V1,V2")
      ->allow_extra_args(false)
      ->required();
  add_run_options(command, options);
  command.add_option("-o,--output", options.output, "Write the winning source")->type_name("FILE");
  command
      .add_option("--journal", sweep.journal,
                  "Where finished points are kept; default: in the cache")
      ->type_name("PATH")
      ->take_last();
  CLI::Option* slurm = command.add_flag("--slurm", sweep.uses_slurm, "Run as a Slurm job array");
  for (const std::string name : {"--partition", "--gres"}) {
    const auto pass_on = [name, &sweep](const std::string& value) {
      sweep.sbatch_options.push_back(fmt::format("{}={}", name, value));
    };
    command.add_option_function<std::string>(name, pass_on, "For sbatch")
        ->type_name("VALUE")
        ->needs(slurm);
  }
  command
      .add_option_function<std::vector<std::string>>(
          "--sbatch",
          [&](const std::vector<std::string>& words) { append(sweep.sbatch_options, words); },
          "Any other, as --sbatch=--time=10; may be repeated")
      ->type_name("OPTION")
      ->allow_extra_args(false)
      ->needs(slurm);
  command.add_option("--shard", sweep.shard)->group("");
  command.add_option("--snapshot", sweep.snapshot)->group("");
  command.add_option("--place", sweep.place)->group("");
  return command;
}

CLI::App& add_profile(CLI::App& app, Options& options) {
  ProfileOptions& profile = options.profile;
  CLI::App& command = *app.add_subcommand("profile", "Show where the measured time goes");
  add_file(command, "A .py, .cu, .cpp or .so submission", options.request);
  add_run_options(command, options);
  command.add_flag("--sass", profile.with_sass, "Print each kernel's machine code");
  CLI::Option* ncu =
      command.add_flag("--ncu", profile.with_ncu, "Write a Nsight Compute report of one call");
  command.add_option("-o,--output", options.output, "For that report; default: the file's name")
      ->type_name("FILE")
      ->needs(ncu);
  return command;
}

CLI::App& add_report(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("report", "Make saved results into one offline page");
  command.add_option("RESULTS", options.files, "Files that --json wrote")
      ->type_name("")
      ->required();
  command.add_option("--html,-o,--output", options.html, "Default: report.html")->type_name("PATH");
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
  const CLI::App& compare = add_compare(app, options);
  const CLI::App& sweep = add_sweep(app, options);
  const CLI::App& profile = add_profile(app, options);
  const CLI::App& report = add_report(app, options);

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
    std::ostringstream text;
    app.exit(help, text);
    Console(stdout).print_line(trim(text.str()));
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
  if (report) return run_report(options);
  if (compare || sweep || profile) options.request.phases = {Phase::Benchmark};
  if (compare || sweep) options.request.small_flush = true;  // Many processes share the card.
  options.sweep.command_line = {argv, argv + argc};
  if (compare) return run_compare(options);
  if (sweep) return run_sweep(options);
  if (profile) return run_profile(options);
  options.request.is_check = check.parsed();
  options.request.wants_floor = !options.html.empty();
  if (test || benchmark) {
    options.request.phases = {test ? Phase::Test : Phase::Benchmark};
  } else if (ranked_only) {
    options.request.phases = {Phase::Leaderboard};
  } else {
    options.request.phases = {Phase::Test, Phase::Benchmark, Phase::Leaderboard};
  }
  return run_evaluate(options);
}

}  // namespace
}  // namespace kettle

int main(int argc, char** argv) try {
  using namespace kettle;
  OldResults old_results(std::vector<std::string>(argv + 1, argv + argc));
  TemporaryFolder::remove_abandoned();
  ExitCode code = ExitCode::Pass;
  try {
    code = run(argc, argv);
    require_stdout_written();
  } catch (const std::exception& error) {
    const Outcome outcome = outcome_of(error);
    Console(stderr).print_error(outcome.message);
    old_results.explain(outcome);
    if (code == ExitCode::Pass) code = outcome.code;
  }
  return static_cast<int>(code);
} catch (...) {
  return static_cast<int>(kettle::ExitCode::Error);
}
