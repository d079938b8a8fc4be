#include "driver/cli/reporting.h"

#include "driver/report/benchmark_json.h"
#include "driver/report/html.h"
#include "process/interrupt.h"
#include "result/result_json.h"

namespace kettle {
namespace {

using Kind = Output::Kind;

Outputs open_outputs(const Options& options, const std::vector<Output>& products) {
  std::vector<Output> outputs = result_outputs(options);
  append(outputs, products);
  std::set<fs::path> inputs(options.files.begin(), options.files.end());
  inputs.insert({options.request.file, options.request.task});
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
    : outputs_(open_outputs(options, products)),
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
  terminal_.print_verdict(result);
  return save(result);
}

ExitCode Reporting::save(const Result& result) {
  outputs_.protect(result.inputs);
  write_result(outputs_, result);
  return result.outcome.code;
}

}  // namespace kettle
