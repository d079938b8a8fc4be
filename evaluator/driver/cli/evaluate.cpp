// `test`, `benchmark`, `leaderboard` and `check`.

#include "driver/cli/commands.h"
#include "driver/cli/reporting.h"
#include "driver/cli/watch.h"
#include "driver/remote/site.h"
#include "support/text.h"

namespace kettle {
namespace {

struct EvaluateCommand : Options {
  bool watch = false;
};

void declare_evaluation(CLI::App& command, EvaluateCommand& options) {
  add_file(command, "A .py, .cu, .cpp or .so submission", options.request);
  add_run_options(command, options);
  command
      .add_option("--engine", options.request.engine, "Kettle's harness, or the task's own eval.py")
      ->type_name("")
      ->check(CLI::IsMember({"native", "official"}));
  command.add_flag("--watch", options.watch, "Run again on each save");
}

void declare_mode(CLI::App& command, EvaluateCommand& options) {
  declare_evaluation(command, options);
  command.add_flag_callback(
      "--no-explain", [&] { options.request.explains = false; },
      "Do not look for the cause of a failure");
}

void declare_benchmark(CLI::App& command, EvaluateCommand& options) {
  declare_mode(command, options);
  add_positive_option(command, "--budget", options.request.budget_seconds,
                      "The longest to time each case; default: 3 on the CPU")
      ->type_name("SECONDS");
}

void declare_leaderboard(CLI::App& command, EvaluateCommand& options) {
  declare_mode(command, options);
  command.add_flag_callback(
      "--ranked-only", [&] { options.request.phases = {Phase::Leaderboard}; },
      "Skip the test and benchmark phases");
}

void set_seed_count(Request& request, const std::string& text) {
  request.seeds = parse_integer(text);
  if (request.seeds < 0) {
    throw UserError(ExitCode::Usage, "--seeds must be a whole number from 0 up, not '{}'", text);
  }
}

void declare_check(CLI::App& command, EvaluateCommand& options) {
  Request& request = options.request;
  declare_evaluation(command, options);
  command.add_flag("--static", request.only_static, "Only read the file, and run nothing");
  add_gpu_option(command, request);
  command
      .add_option_function<std::string>(
          "--seeds", [&](const std::string& text) { set_seed_count(request, text); },
          "Secret seeds to try on each case; default: what a few seconds allow")
      ->type_name("N");
}

ExitCode run_on_each_save(const EvaluateCommand& options, Work::Kind kind) {
  Site site(options.machines);
  Request request = options.request;
  request.wants_floor = !options.html.empty();
  Reporting reporting(options);
  TerminalReport& report = reporting.terminal();
  Console& messages = reporting.messages();

  FileWatch watch;
  watch.add({options.request.file});  // Before it is read, so that a save during a run counts.
  std::optional<Result> previous;
  while (true) {
    Result result = site.run({kind, request}, report).result;
    const ExitCode code = reporting.finish(result);
    // A mistake in the command will not be mended by saving the file.
    const bool is_hopeless = !previous && code == ExitCode::Usage;
    if (!options.watch || is_hopeless || code == ExitCode::Interrupted) return code;

    if (previous) report.print_change(*previous, result);
    watch.add({result.inputs.begin(), result.inputs.end()});
    previous = std::move(result);
    messages.print_line(messages.styled(Style::Dim, "\nwatching for changes; Ctrl-C to stop\n"));
    if (!watch.wait_for_save()) return ExitCode::Interrupted;
  }
}

ExitCode run_mode(const EvaluateCommand& options) {
  return run_on_each_save(options, Work::Kind::Evaluate);
}

ExitCode run_check(const EvaluateCommand& options) {
  return run_on_each_save(options, Work::Kind::Check);
}

}  // namespace

void add_evaluations(Commands& commands) {
  commands.add("test", "Check a submission on the test cases", declare_mode, run_mode)
      .request.phases = {Phase::Test};
  commands.add("benchmark", "Check it once, then time it", declare_benchmark, run_mode)
      .request.phases = {Phase::Benchmark};
  commands
      .add("leaderboard", "Test, benchmark and rank it, as an upload would", declare_leaderboard,
           run_mode)
      .request.phases = {Phase::Test, Phase::Benchmark, Phase::Leaderboard};
  commands.add("check", "Say whether it is safe to upload", declare_check, run_check);
}

}  // namespace kettle
