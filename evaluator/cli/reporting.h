#pragma once

#include "cli/commands.h"
#include "cli/output_file.h"
#include "report/terminal_report.h"

namespace kettle {

/// Everywhere that a command's result goes. Making one checks that the files can be written, and
/// starts to catch Ctrl-C.
class Reporting {
 public:
  explicit Reporting(const Options& options);

  Console& out() { return out_; }
  Console& messages() { return messages_; }
  TerminalReport& terminal() { return terminal_; }

  void write_files(const Result& result) const;

  /// Prints the verdict, writes the files, and returns the code to exit with.
  ExitCode finish(const Result& result);

 private:
  OutputFile json_;
  OutputFile html_;
  OutputFile benchmark_;
  Console out_;
  Console messages_;
  TerminalReport terminal_;
};

}  // namespace kettle
