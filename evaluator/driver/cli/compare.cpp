#include <algorithm>
#include <utility>

#include "driver/cli/commands.h"
#include "driver/cli/reporting.h"
#include "driver/remote/site.h"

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
                  "The baseline, then the others; each may be FILE@REVISION or run:ID")
      ->type_name("")
      ->required()
      ->expected(2, -1);
  add_run_options(command, options);
  add_turn_options(command, options.request);
  add_positive_option(command, "--budget", options.compare.rules.budget_seconds,
                      "The longest to sample for; default 10")
      ->type_name("SECONDS");
  command
      .add_option_function<std::string>(
          "--threshold",
          [&](const std::string& text) { options.compare.rules.threshold = parse_threshold(text); },
          "Times this close are the same; default 0.5%")
      ->type_name("PERCENT");
  command.add_flag("--fail-if-slower", options.fails_if_slower, "Exit with 6 if any is slower");
}

/// The files that are no runs say which board `run:best` is of, unless the options do.
void recall_runs(CompareCommand& options) {
  if (std::ranges::none_of(options.files, names_a_run)) return;
  Request& request = options.request;
  for (const std::string& file : options.files) {
    if (!request.board.empty() || !request.task.empty() || !fs::is_regular_file(file)) continue;
    request.board = read_source(file).directives.board.value_or("");
  }
  for (std::string& file : options.files) {
    if (!names_a_run(file)) continue;
    request.file = file;
    recall_run(request);
    file = std::exchange(request.alias, {});
    options.compare.recalled[file] = std::exchange(request.file, {});
  }
}

ExitCode run_compare(const CompareCommand& given) {
  CompareCommand options = given;
  recall_runs(options);
  Reporting reporting(options);
  const Work work = {Work::Kind::Compare, options.request, options.files, options.compare};
  Result result = Site(options.machines).run(work, reporting.terminal()).result;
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
