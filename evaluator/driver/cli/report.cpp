#include "driver/cli/commands.h"
#include "driver/cli/options.h"
#include "driver/cli/outputs.h"
#include "driver/report/console.h"
#include "driver/report/html.h"

namespace kettle {
namespace {

void declare_report(CLI::App& command, Options& options) {
  command.add_option("RESULTS", options.files, "Files that --json wrote")
      ->type_name("")
      ->required();
  command.add_option("--html,-o,--output", options.html, "Default: report.html")->type_name("PATH");
}

/// A result of 30,000 timed cases, with a hundred samples each, has about 100 MB.
constexpr std::size_t max_result_bytes = std::size_t{256} << 20;

std::string section_for(const fs::path& file) {
  std::string place;
  try {
    const std::string text = read_file(file, max_result_bytes);
    place = file.string() + ": ";
    return html_section(text);
  } catch (const std::runtime_error& error) {
    throw UserError(ExitCode::Usage, "{}{}", place, error.what());
  }
}

ExitCode run_report(const Options& options) {
  const std::string path = options.html.empty() ? "report.html" : options.html;
  const Outputs outputs({{Output::Kind::Page, "--html", path}},
                        {options.files.begin(), options.files.end()});
  std::vector<std::string> sections;
  sections.reserve(options.files.size());
  for (const std::string& file : options.files) sections.push_back(section_for(file));
  outputs.write(Output::Kind::Page, html_page(sections));
  if (!outputs.uses_stdout()) Console(stdout).print_line(printable("wrote " + path));
  return ExitCode::Pass;
}

}  // namespace

void add_report(Commands& commands) {
  commands.add("report", "Make saved results into one offline page", declare_report, run_report);
}

}  // namespace kettle
