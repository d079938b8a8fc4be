#include "cli/commands.h"
#include "report/console.h"
#include "runner/warm_server.h"

namespace kettle {

ExitCode run_stop() {
  Console(stdout).print_line(stop_servers() > 0 ? "stopped the warm workers"
                                                : "no warm workers were running");
  return ExitCode::Pass;
}

}  // namespace kettle
