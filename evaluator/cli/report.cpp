#include "cli/commands.h"
#include "cli/output_file.h"
#include "report/console.h"
#include "report/html.h"

namespace kettle {

ExitCode run_report(const Options& options) {
  const std::string path = options.html.empty() ? "report.html" : options.html;
  const OutputFile page("--html", path);
  std::vector<std::string> sections;
  for (const std::string& file : options.files) {
    if (std::error_code ignored; fs::equivalent(file, path, ignored)) {
      throw UserError(ExitCode::Usage, "--html would overwrite {}", file);
    }
    try {
      sections.push_back(html_section(read_file(file)));
    } catch (const std::runtime_error& error) {
      throw UserError(ExitCode::Usage, "{}: {}", file, error.what());
    }
  }
  page.write(html_page(sections));
  if (!page.is_stdout()) Console(stdout).print_line(printable("wrote " + path));
  return ExitCode::Pass;
}

}  // namespace kettle
