#include <fcntl.h>

#include <map>

#include "cli/commands.h"
#include "report/console.h"
#include "runner/installation.h"
#include "spec/catalog.h"
#include "support/fd.h"
#include "support/text.h"

namespace kettle {
namespace {

fs::path starter_for(const std::string& board, const std::string& language) {
  static const std::map<std::string, std::string> names = {{"cuda", "starter.cu"},
                                                           {"cpp", "starter.cpp"},
                                                           {"triton", "starter.py"},
                                                           {"torch", "starter_torch.py"}};
  return installation().starters / board / names.at(language);
}

/// The starter, with the board's contract as a comment under its directive.
std::string with_contract(const fs::path& starter, const Board& board) {
  const char* marker = starter.extension() == ".py" ? "#" : "//";
  std::string contract;
  for (const std::string_view line : split_lines(trim(board.spec.description))) {
    contract += fmt::format("{}{}{}\n", marker, line.empty() ? "" : " ", line);
  }
  std::string text = read_file(starter);
  return text.insert(text.find('\n') + 1, contract + '\n');
}

void create_file(const fs::path& path, std::string_view text) {
  if (!Fd(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666))) {
    if (errno == EEXIST) {
      throw UserError(ExitCode::Usage, "{} already exists: name another file with -o",
                      path.string());
    }
    throw UserError(ExitCode::Usage, "cannot create {}: {}", path.string(),
                    std::generic_category().message(errno));
  }
  write_file(path, text);
}

}  // namespace

ExitCode run_new(const Options& options) {
  const Catalog catalog(installation().task_specs, {});
  const std::string& name = options.request.board;
  if (!catalog.is_built_in(name)) {
    throw UserError(ExitCode::Usage, "there is no starter for '{}'; did you mean '{}'?", name,
                    nearest_name(name, catalog.names()));
  }
  const fs::path starter = starter_for(name, options.language);
  const fs::path path =
      options.output.empty() ? fs::path(name + starter.extension().string()) : options.output;
  if (path.extension() != starter.extension()) {
    throw UserError(ExitCode::Usage, "a {} starter needs a name that ends in {}", options.language,
                    starter.extension().string());
  }
  create_file(path, with_contract(starter, catalog.find(name)));
  Console(stdout).print_line(
      printable(fmt::format("wrote {}. Try it:\n  {}", path.string(),
                            shell_line(std::vector<std::string>{"kettle", "test", path}))));
  return ExitCode::Pass;
}

}  // namespace kettle
