#include "driver/cli/commands.h"
#include "driver/cli/machine_work.h"
#include "driver/remote/shared_login.h"
#include "driver/report/console.h"
#include "driver/workers/warm_server.h"

namespace kettle {
namespace {

void declare_stop(CLI::App& command, Options& options) {
  add_machine_option(command, options);
}

ExitCode run_stop(const Options& options) {
  Console(stdout).print_line(printable(ask_machine(Work::Kind::Stop, options)));
  if (options.machines.empty()) end_shared_logins();
  for (const std::string& name : options.machines) end_shared_login(find_machine(name));
  return ExitCode::Pass;
}

}  // namespace

std::string stop_workers() {
  return stop_servers() > 0 ? "stopped the warm workers" : "no warm workers were running";
}

void add_stop(Commands& commands) {
  commands.add("stop", "End the warm workers, and the ssh connections that --on keeps",
               declare_stop, run_stop);
}

}  // namespace kettle
