#pragma once

#include "driver/cli/options.h"
#include "driver/cli/outputs.h"
#include "driver/report/terminal_report.h"

namespace kettle {

/// `--json`, `--html` and `--benchmark-out`.
std::vector<Output> result_outputs(const Options& options);

void write_result(const Outputs& outputs, const Result& result);

/// Everywhere that a command's result goes. Making one checks that the files can be written, and
/// starts to catch Ctrl-C.
class Reporting {
 public:
  /// `products` are what the command writes besides its result.
  explicit Reporting(const Options& options, const std::vector<Output>& products = {});

  Console& out() { return out_; }
  Console& messages() { return messages_; }
  TerminalReport& terminal() { return terminal_; }

  /// Writes one of those. If that is refused or fails, it becomes the result's outcome.
  void write_product(Output::Kind kind, std::string_view content, Result& result);

  /// Keeps the run, prints the verdict, writes the files, and returns the code to exit with.
  ExitCode finish(Result& result);

  /// The same without printing.
  ExitCode save(Result& result);

 private:
  void keep(Result& result);

  const Options& options_;
  Outputs outputs_;
  Console out_;
  Console messages_;
  TerminalReport terminal_;
};

}  // namespace kettle
