#include "cli/reporting.h"

namespace kettle {

ExitCode run_sweep(Options options) {
  // A shard has its parent's command line, but the files that it names are the parent's to write.
  if (!options.sweep.shard.empty()) options.json = options.html = options.benchmark_out = "";
  if (!options.sweep.output.empty()) require_writable("-o", options.sweep.output);
  Reporting reporting(options);
  return reporting.finish(sweep(options.request, options.sweep, reporting.terminal()));
}

}  // namespace kettle
