#include "cli/reporting.h"

namespace kettle {

ExitCode run_profile(const Options& options) {
  if (!options.profile.ncu_report.empty()) require_writable("-o", options.profile.ncu_report);
  Reporting reporting(options);
  return reporting.finish(profile(options.request, options.profile, reporting.terminal()));
}

}  // namespace kettle
