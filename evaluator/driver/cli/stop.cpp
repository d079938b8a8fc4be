#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/report/console.h"
#include "driver/workers/warm_server.h"

namespace kettle {
namespace {

void declare_stop(CLI::App& /*command*/, Options& /*options*/) {}

ExitCode run_stop(const Options& /*options*/) {
  Console(stdout).print_line(stop_servers() > 0 ? "stopped the warm workers"
                                                : "no warm workers were running");
  return ExitCode::Pass;
}

}  // namespace

void add_stop(Commands& commands) {
  commands.add("stop", "End the warm workers", declare_stop, run_stop);
}

}  // namespace kettle
