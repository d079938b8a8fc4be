#include "driver/cli/options.h"

#include <algorithm>

#include "support/text.h"

namespace kettle {
namespace {

void set_secret_seed(Request& request, const std::string& text) {
  request.secret_seed = parse_integer(text);
  if (!request.secret_seed || *request.secret_seed < 0 || *request.secret_seed > INT32_MAX) {
    throw UserError(ExitCode::Usage, "--secret-seed must be from 0 to {}, not '{}'", INT32_MAX,
                    text);
  }
}

}  // namespace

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

CLI::Option* add_machine_option(CLI::App& command, Options& options) {
  const auto set = [&options](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (std::ranges::count(options.machines, name) == 0) options.machines.push_back(name);
    }
    options.request.machine = names.front();
  };
  return command
      .add_option_function<std::vector<std::string>>(
          "--on", set, "Run there: a name from the machines file, or an ssh destination")
      ->type_name("MACHINE")
      ->allow_extra_args(false)
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

void add_file(CLI::App& command, const char* kinds, Request& request) {
  command.add_option("FILE", request.file, kinds)->type_name("")->required();
}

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
  add_machine_option(command, options);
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
  command.add_flag("--cold", request.cold, "Use no warm worker, and take no shortcut");
  command.add_flag_callback(
      "--no-quick-build", [&] { request.builds_quickly = false; },
      "Leave each load_inline build wholly to torch");
  command.add_option("--note", options.note, "Say what was tried, for the history")
      ->type_name("TEXT");
  command.add_flag_callback(
      "--no-log", [&] { options.is_logged = false; }, "Keep no record of this run");
  add_json_option(command, options);
  command.add_option("--html", options.html, "Write the result as one offline page")
      ->type_name("PATH");
  command
      .add_option("--benchmark-out", options.benchmark_out,
                  "Write the times as Google Benchmark's JSON")
      ->type_name("PATH");
}

void add_turn_options(CLI::App& command, Request& request) {
  request.phases = {Phase::Benchmark};
  request.small_flush = true;  // Many processes share the card.
  command.add_flag_callback(
      "--ranked", [&] { request.phases = {Phase::Leaderboard}; },
      "Time as the ranked phase does, with its new inputs and checks between samples");
}

}  // namespace kettle
