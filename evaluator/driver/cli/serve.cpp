// The far side of `--on`, and the work that is about a machine rather than a submission.

#include "driver/remote/serve.h"

#include "driver/cli/commands.h"
#include "driver/cli/machine_work.h"
#include "driver/remote/site.h"
#include "driver/report/terminal_report.h"

namespace kettle {
namespace {

struct ServeCommand : Options {
  std::string callers_version;
};

void declare_serve(CLI::App& command, ServeCommand& options) {
  command.group("");
  command.add_option("VERSION", options.callers_version)->required();
}

std::string do_machine_work(const Work& work) {
  return work.kind == Work::Kind::Doctor ? examine_machine(work.request) : stop_workers();
}

ExitCode run_serve(const ServeCommand& options) {
  serve(options.callers_version, do_machine_work);
  return ExitCode::Pass;
}

}  // namespace

std::string ask_machine(Work::Kind kind, const Options& options) {
  const Work work = {kind, options.request};
  if (options.machines.empty()) return do_machine_work(work);
  Console messages(stderr);
  TerminalReport report(messages, messages);
  const Answer answer = Site(options.machines).run(work, report);
  const Outcome& outcome = answer.result.outcome;
  if (!outcome.passed()) throw UserError(outcome.code, "{}", outcome.message);
  return answer.product;
}

void add_serve(Commands& commands) {
  commands.add("serve", "Answer another Kettle's --on", declare_serve, run_serve);
}

}  // namespace kettle
