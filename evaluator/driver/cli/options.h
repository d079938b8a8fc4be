#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <memory>

#include <CLI/CLI.hpp>

#include "driver/history/recall.h"
#include "driver/plan/request.h"
#include "support/error.h"

namespace kettle {

/// What several commands take. Each adds its own in a struct derived from this.
struct Options {
  Request request;
  /// Each a path, "-" for stdout, or empty.
  std::string json;
  std::string html;
  std::string benchmark_out;
  /// For the history.
  std::string note;
  bool is_logged = true;
  /// Empty for the command's default.
  fs::path output;
  /// From `--on`. The first is the request's too.
  std::vector<std::string> machines;
  /// For a command that takes several.
  std::vector<std::string> files;
  /// The whole command line.
  std::vector<std::string> words;
};

class Commands {
 public:
  Commands(CLI::App& app, const std::vector<std::string>& words) : app_(app), words_(words) {}

  /// `declare` names the command's options, and `run` gets them once they are parsed.
  template <typename Own>
  Own& add(const char* name, const char* summary, void (*declare)(CLI::App&, Own&),
           ExitCode (*run)(const Own&)) {
    const auto options = std::make_shared<Own>();
    options->words = words_;
    declare(*app_.add_subcommand(name, summary), *options);
    actions_[name] = [options, run] {
      recall_run(options->request);
      return run(*options);
    };
    return *options;
  }

  ExitCode run_chosen() const { return actions_.at(app_.get_subcommands().front()->get_name())(); }

 private:
  CLI::App& app_;
  const std::vector<std::string>& words_;
  std::map<std::string, std::function<ExitCode()>> actions_;
};

void add_file(CLI::App& command, const char* kinds, Request& request);
void add_json_option(CLI::App& command, Options& options);
void add_problems_option(CLI::App& command, Request& request);
void add_task_option(CLI::App& command, Request& request);
void add_gpu_option(CLI::App& command, Request& request);
/// It may be given once, unless the command raises its limit.
CLI::Option* add_machine_option(CLI::App& command, Options& options);

/// The options of every command that may run a submission.
void add_run_options(CLI::App& command, Options& options);

/// Those of the commands that time files in turns.
void add_turn_options(CLI::App& command, Request& request);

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

}  // namespace kettle
