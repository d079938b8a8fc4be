#include <algorithm>

#include "cli/reporting.h"

namespace kettle {

ExitCode run_compare(const Options& options) {
  Reporting reporting(options);
  Result result = compare(options.request, options.files, options.stakes, reporting.terminal());
  if (options.fails_if_slower && result.outcome.passed() && result.comparison &&
      std::ranges::count(result.comparison->variants, Standing::Slower, &Variant::standing) > 0) {
    result.outcome.code = ExitCode::Slower;
  }
  return reporting.finish(result);
}

}  // namespace kettle
