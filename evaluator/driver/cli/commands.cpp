#include "driver/cli/commands.h"

#include <sstream>

#include "driver/cli/options.h"
#include "driver/report/console.h"
#include "support/text.h"

namespace kettle {
namespace {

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

}  // namespace

ExitCode run_command_line(const std::vector<std::string>& words) {
  CLI::App app("Evaluates GPU MODE leaderboard submissions on this machine.", "kettle");
  app.set_version_flag("--version", "kettle " KETTLE_VERSION);
  app.get_formatter()->column_width(32);
  app.require_subcommand(1);
  Commands commands(app, words);
  for (const auto add :
       {add_evaluations, add_new, add_new_task, add_pack, add_compare, add_sweep, add_profile,
        add_report, add_log, add_show, add_boards, add_doctor, add_install, add_stop, add_serve})
    add(commands);
  add_completion(commands);

  try {
    app.parse(std::vector(words.rbegin(), words.rend() - 1));
  } catch (const CLI::Success& help) {
    std::ostringstream text;
    app.exit(help, text);
    Console(stdout).print_line(trim(text.str()));
    return ExitCode::Pass;
  } catch (const CLI::ParseError& error) {
    if (words.size() == 1) std::fputs(app.help().c_str(), stderr);
    throw UserError(ExitCode::Usage, "{}",
                    suggestion(app).value_or(fmt::format("{}; see --help", error.what())));
  }

  return commands.run_chosen();
}

}  // namespace kettle
