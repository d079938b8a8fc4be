#include "driver/cli/commands.h"
#include "driver/cli/reporting.h"
#include "driver/remote/site.h"

namespace kettle {
namespace {

struct ProfileCommand : Options {
  ProfileOptions profile;
};

void declare_profile(CLI::App& command, ProfileCommand& options) {
  ProfileOptions& profile = options.profile;
  add_file(command, "A .py, .cu, .cpp or .so submission", options.request);
  add_run_options(command, options);
  options.request.phases = {Phase::Benchmark};
  command.add_flag("--sass", profile.with_sass, "Print each kernel's machine code");
  CLI::Option* ncu =
      command.add_flag("--ncu", profile.with_ncu, "Write a Nsight Compute report of one call");
  command.add_option("-o,--output", options.output, "For that report; default: the file's name")
      ->type_name("FILE")
      ->needs(ncu);
}

ExitCode run_profile(const ProfileCommand& options) {
  fs::path path = options.output.empty() ? options.request.file.stem() : options.output;
  if (path.extension() != ".ncu-rep") path += ".ncu-rep";
  Reporting reporting(options,
                      {{Output::Kind::NcuReport, "-o", options.profile.with_ncu ? path : ""}});

  const Work work = {
      .kind = Work::Kind::Profile, .request = options.request, .profile = options.profile};
  auto [result, ncu_report, unused] = Site(options.machines).run(work, reporting.terminal());
  if (result.profile && !ncu_report.empty()) {
    reporting.write_product(Output::Kind::NcuReport, ncu_report, result);
    if (result.outcome.passed()) result.profile->ncu_report = path;
  }
  return reporting.finish(result);
}

}  // namespace

void add_profile(Commands& commands) {
  commands.add("profile", "Show where the measured time goes", declare_profile, run_profile);
}

}  // namespace kettle
