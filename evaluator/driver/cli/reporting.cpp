#include "driver/cli/reporting.h"

#include "driver/history/keep.h"
#include "driver/report/benchmark_json.h"
#include "driver/report/html.h"
#include "process/interrupt.h"
#include "result/result_json.h"
#include "support/folders.h"

namespace kettle {
namespace {

using Kind = Output::Kind;

Outputs open_outputs(const Options& options, const std::vector<Output>& products) {
  std::vector<Output> outputs = result_outputs(options);
  append(outputs, products);
  std::set<fs::path> inputs(options.files.begin(), options.files.end());
  inputs.insert({options.request.file, options.request.task});
  if (environment_variable("KETTLE_DATA_DIR") || environment_variable("HOME"))
    inputs.insert(History::file());
  return {outputs, inputs};
}

}  // namespace

std::vector<Output> result_outputs(const Options& options) {
  return {{Kind::Json, "--json", options.json},
          {Kind::Page, "--html", options.html},
          {Kind::Times, "--benchmark-out", options.benchmark_out}};
}

void write_result(const Outputs& outputs, const Result& result) {
  if (outputs.has(Kind::Json)) outputs.write(Kind::Json, result_json(result));
  if (outputs.has(Kind::Page))
    outputs.write(Kind::Page, html_page({html_section(result_json(result))}));
  if (outputs.has(Kind::Times)) outputs.write(Kind::Times, benchmark_json(result));
}

Reporting::Reporting(const Options& options, const std::vector<Output>& products)
    : options_(options),
      outputs_(open_outputs(options, products)),
      out_(outputs_.uses_stdout() ? stderr : stdout),
      messages_(stderr),
      terminal_(out_, messages_) {
  catch_interrupts();
}

void Reporting::write_product(Kind kind, std::string_view content, Result& result) {
  messages_.clear_status();
  catch_into(result, [&] {
    outputs_.protect(result.inputs);
    outputs_.write(kind, content);
  });
}

ExitCode Reporting::finish(Result& result) {
  catch_into(result, [&] { outputs_.protect(result.inputs); });
  keep(result);
  terminal_.print_verdict(result);
  return save(result);
}

void Reporting::keep(Result& result) {
  if (!options_.is_logged || !result.source) return;
  try {
    keep_run(result, options_.request, options_.note);
  } catch (const std::exception& error) {  // The verdict stands, whatever becomes of its record.
    messages_.clear_status();
    messages_.print_note(result.notices.emplace_back(
        fmt::format("this run is not in the history: {}.", error.what())));
  }
  result.source.reset();  // So that it is kept only once.
}

ExitCode Reporting::save(Result& result) {
  keep(result);
  outputs_.protect(result.inputs);
  write_result(outputs_, result);
  return result.outcome.code;
}

}  // namespace kettle
