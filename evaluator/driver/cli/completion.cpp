// `completion`: the shells' scripts in shells/, and the answers that they ask for.

#include <algorithm>
#include <iostream>

#include "boards/catalog.h"
#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/machine/installation.h"
#include "driver/remote/machines.h"
#include "driver/report/console.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

struct CompletionCommand : Options {
  const CLI::App* program = nullptr;
  std::string shell;
  bool answers = false;
};

void declare_completion(CLI::App& command, CompletionCommand& options) {
  options.program = command.get_parent();
  command.add_option("SHELL", options.shell, "Whose script to print")
      ->type_name("")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  // The words come on stdin, one a line. As arguments, a `--json PATH` among them would be obeyed.
  command.add_flag("--answer", options.answers, "Complete the words on stdin")->group("");
}

struct Candidate {
  std::string word;
  std::string help;
};

struct Completions {
  /// Whether the shell should offer files instead.
  bool are_files = false;
  std::vector<Candidate> candidates;
};

/// What has been typed after the command, before the word that is being completed.
struct Typed {
  /// Set if that word is this option's value.
  const CLI::Option* open_option = nullptr;
  std::size_t positionals = 0;
  std::string problems = environment_variable("KETTLE_PROBLEMS").value_or("");
};

Typed read_typed(const CLI::App& command, std::span<const std::string> words) {
  Typed typed;
  for (const std::string& word : words) {
    if (word == "=") continue;  // bash makes three words of `--name=value`.
    if (const CLI::Option* option = std::exchange(typed.open_option, nullptr)) {
      if (option->check_lname("problems")) typed.problems = word;
    } else if (!word.starts_with('-')) {
      ++typed.positionals;
    } else if (word.starts_with("--problems=")) {
      typed.problems = word.substr(word.find('=') + 1);
    } else if (const CLI::Option* named = command.get_option_no_throw(word)) {
      if (named->get_items_expected_min() > 0) typed.open_option = named;
    }
  }
  if (typed.problems.starts_with("~/"))
    typed.problems.replace(0, 1, environment_variable("HOME").value_or("~"));
  return typed;
}

std::vector<std::string> board_names(const std::string& problems) {
  try {
    return Catalog(installation().task_specs, problems).names();
  } catch (const std::runtime_error&) {
    return Catalog(installation().task_specs, {}).names();
  }
}

/// CLI11 ends the type's name with ":{a,b}" for a choice. Kettle writes others as "a|b|c:N".
std::vector<std::string> choices_of(const std::string& type) {
  const std::size_t brace = type.find('{');
  const std::string listed = brace == type.npos
                                 ? replace_all(type, "|", ",")
                                 : type.substr(brace + 1, type.find('}') - brace - 1);
  std::vector<std::string> choices;
  for (const std::string_view choice : split(listed, ',')) {
    if (!choice.empty() && lower_case(choice) == choice) choices.emplace_back(choice);
  }
  return choices;
}

std::vector<std::string> words_for(const CLI::Option& option, const Typed& typed) {
  if (option.check_lname("board") || option.check_name("BOARD")) return board_names(typed.problems);
  return option.check_lname("on") ? machine_names() : choices_of(option.get_type_name());
}

Completions values_of(const CLI::Option& option, const Typed& typed) {
  const std::string type = option.get_type_name();
  Completions found;
  for (const std::string& word : words_for(option, typed)) found.candidates.push_back({word, ""});
  const bool is_path = type == "PATH" || type == "FILE" || type == "DIR";
  found.are_files = found.candidates.empty() && (is_path || option.get_positional());
  return found;
}

Completions options_of(const CLI::App& command) {
  Completions found;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // It is hidden.
    for (const std::string& name : option->get_lnames())
      found.candidates.push_back({"--" + name, option->get_description()});
    for (const std::string& name : option->get_snames())
      found.candidates.push_back({"-" + name, option->get_description()});
  }
  return found;
}

Completions after_command(const CLI::App& command, std::span<const std::string> before,
                          const std::string& word) {
  const Typed typed = read_typed(command, before);
  if (typed.open_option) return values_of(*typed.open_option, typed);
  if (const std::size_t equals = word.find('='); word.starts_with("--") && equals != word.npos) {
    const CLI::Option* option = command.get_option_no_throw(word.substr(0, equals));
    Completions found = option ? values_of(*option, typed) : Completions();
    for (Candidate& candidate : found.candidates) candidate.word.insert(0, word, 0, equals + 1);
    return found;
  }
  if (word.starts_with('-')) return options_of(command);

  std::size_t taken = 0;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_positional()) continue;
    taken += option->get_items_expected_max();
    if (typed.positionals < taken) return values_of(*option, typed);
  }
  return options_of(command);
}

/// `words` follow the program's name, and end with the one that is being completed.
Completions complete(const CLI::App& program, std::vector<std::string> words) {
  if (words.empty() || words.back() == "=") words.emplace_back();
  const std::string& word = words.back();
  Completions found;
  if (word.starts_with('-') && words.size() == 1) found = options_of(program);
  for (const CLI::App* command : program.get_subcommands({})) {
    if (words.size() == 1 && !command->get_group().empty()) {
      found.candidates.push_back({command->get_name(), command->get_description()});
    } else if (words.size() > 1 && command->check_name(words.front())) {
      found = after_command(*command, std::span(words).subspan(1, words.size() - 2), word);
    }
  }
  std::erase_if(found.candidates, [&](const auto& one) { return !one.word.starts_with(word); });
  return found;
}

ExitCode run_completion(const CompletionCommand& options) {
  Console out(stdout);
  if (!options.answers) {
    out.print_line(trim(read_file(installation().shell_scripts / options.shell)));
    return ExitCode::Pass;
  }
  std::vector<std::string> words;
  for (std::string line; std::getline(std::cin, line);) words.push_back(line);
  const Completions found = complete(*options.program, words);
  out.print_line(found.are_files ? "files" : "words");
  for (const auto& [word, help] : found.candidates) {
    // A checkout's names are not Kettle's, and bash would put them on the command line as they are.
    if (word.find_first_of(" \t\n$`'\"\\;&|<>()") != word.npos) continue;
    const bool shows_help = options.shell != "bash" && !help.empty();
    out.print_line(printable(shows_help ? fmt::format("{}\t{}", word, help) : word));
  }
  return ExitCode::Pass;
}

}  // namespace

void add_completion(Commands& commands) {
  commands.add("completion", "Print a shell's script for completing these commands",
               declare_completion, run_completion);
}

}  // namespace kettle
