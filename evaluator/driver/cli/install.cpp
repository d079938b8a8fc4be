#include "driver/remote/install.h"

#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/report/terminal_report.h"
#include "support/text.h"

namespace kettle {
namespace {

struct InstallCommand : Options {
  std::string python;
};

void declare_install(CLI::App& command, InstallCommand& options) {
  add_machine_option(command, options)->required();
  command.add_option("--python", options.python, "The one there that has torch. Default: python3")
      ->type_name("PATH");
}

ExitCode run_install(const InstallCommand& options) {
  const Machine machine = find_machine(options.machines.front());
  Console messages(stderr);
  TerminalReport report(messages, messages);
  const std::string program = install_on(machine, options.python, report);
  messages.clear_status();
  const std::vector<std::string> next = {"kettle", "doctor", "--on", machine.name};
  Console(stdout).print_line(printable(fmt::format("installed {} on {}. To see what that lacks: {}",
                                                   program, machine.name, shell_line(next))));
  return ExitCode::Pass;
}

}  // namespace

void add_install(Commands& commands) {
  commands.add("install", "Copy this Kettle to another machine, for --on", declare_install,
               run_install);
}

}  // namespace kettle
