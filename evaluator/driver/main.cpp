#include "driver/cli/commands.h"
#include "driver/cli/old_results.h"
#include "driver/report/console.h"
#include "support/temporary_folder.h"

int main(int argc, char** argv) try {
  using namespace kettle;
  const std::vector<std::string> words(argv, argv + argc);
  OldResults old_results(std::span<const std::string>(words).subspan(1));
  TemporaryFolder::remove_abandoned();
  ExitCode code = ExitCode::Pass;
  try {
    code = run_command_line(words);
    require_stdout_written();
  } catch (const std::exception& error) {
    const Outcome outcome = outcome_of(error);
    Console(stderr).print_error(outcome.message);
    old_results.explain(outcome);
    if (code == ExitCode::Pass) code = outcome.code;
  }
  return static_cast<int>(code);
} catch (...) {
  return static_cast<int>(kettle::ExitCode::Error);
}
