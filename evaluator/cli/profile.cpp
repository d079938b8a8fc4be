#include "cli/reporting.h"

namespace kettle {

ExitCode run_profile(const Options& options) {
  fs::path path = options.output.empty() ? options.request.file.stem() : options.output;
  if (path.extension() != ".ncu-rep") path += ".ncu-rep";
  Reporting reporting(options,
                      {{Output::Kind::NcuReport, "-o", options.profile.with_ncu ? path : ""}});

  auto [result, ncu_report] = profile(options.request, options.profile, reporting.terminal());
  if (result.profile && !ncu_report.empty()) {
    reporting.write_product(Output::Kind::NcuReport, ncu_report, result);
    if (result.outcome.passed()) result.profile->ncu_report = path;
  }
  return reporting.finish(result);
}

}  // namespace kettle
