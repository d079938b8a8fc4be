#include <algorithm>

#include "driver/cli/commands.h"
#include "driver/cli/reporting.h"
#include "driver/tune/compare.h"

namespace kettle {
namespace {

struct CompareCommand : Options {
  CompareOptions compare;
  bool fails_if_slower = false;
};

/// "0.5%", or "0.5": either way a percentage.
double parse_threshold(const std::string& text) {
  char* end = nullptr;
  const double percentage = std::strtod(text.c_str(), &end);
  const std::string_view rest = end;
  if ((!rest.empty() && rest != "%") || !std::isnormal(percentage) || percentage < 0) {
    throw UserError(ExitCode::Usage, "--threshold must be a percentage above zero, not '{}'", text);
  }
  return percentage / 100;
}

void declare_compare(CLI::App& command, CompareCommand& options) {
  command
      .add_option("FILES", options.files,
                  "The baseline, then the others; each may be FILE@REVISION")
      ->type_name("")
      ->required()
      ->expected(2, -1);
  add_run_options(command, options);
  options.request.phases = {Phase::Benchmark};
  options.request.small_flush = true;  // Many processes share the card.
  add_positive_option(command, "--budget", options.compare.budget_seconds,
                      "The longest to sample for; default 10")
      ->type_name("SECONDS");
  command
      .add_option_function<std::string>(
          "--threshold",
          [&](const std::string& text) { options.compare.threshold = parse_threshold(text); },
          "Times this close are the same; default 0.5%")
      ->type_name("PERCENT");
  command.add_flag("--fail-if-slower", options.fails_if_slower, "Exit with 6 if any is slower");
}

ExitCode run_compare(const CompareCommand& options) {
  Reporting reporting(options);
  Result result = compare(options.request, options.files, options.compare, reporting.terminal());
  if (options.fails_if_slower && result.outcome.passed() && result.comparison &&
      std::ranges::count(result.comparison->variants, Speed::Slower, &Variant::speed) > 0) {
    result.outcome.code = ExitCode::Slower;
  }
  return reporting.finish(result);
}

}  // namespace

void add_compare(Commands& commands) {
  commands.add("compare", "Tell a real speed-up from noise", declare_compare, run_compare);
}

}  // namespace kettle
