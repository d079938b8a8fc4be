#include "cli/reporting.h"

#include "process/interrupt.h"
#include "report/benchmark_json.h"
#include "report/html.h"
#include "result/result_json.h"

namespace kettle {

Reporting::Reporting(const Options& options)
    : json_("--json", options.json),
      html_("--html", options.html),
      benchmark_("--benchmark-out", options.benchmark_out),
      out_(json_.is_stdout() || html_.is_stdout() || benchmark_.is_stdout() ? stderr : stdout),
      messages_(stderr),
      terminal_(out_, messages_) {
  catch_interrupts();
}

void Reporting::write_files(const Result& result) const {
  if (json_) json_.write(result_json(result));
  if (html_) html_.write(html_page({html_section(result_json(result))}));
  if (benchmark_) benchmark_.write(benchmark_json(result));
}

ExitCode Reporting::finish(const Result& result) {
  terminal_.print_verdict(result);
  write_files(result);
  return result.outcome.code;
}

}  // namespace kettle
