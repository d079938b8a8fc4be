#include "driver/profile/ncu.h"

#include "driver/profile/ncu_digest.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Nsight Compute replays each launch some forty times.
constexpr double ncu_seconds = 600;
constexpr std::size_t most_launches = 32;

std::string read_table(const fs::path& ncu, const fs::path& report) {
  Command command = {
      .arguments = {ncu, "--import", report, "--page=raw", "--csv", "--print-units=base"},
      .output = report.parent_path() / "table.csv"};
  command.environment["LC_ALL"] = "C";
  Child::spawn(command)->wait(Deadline(ncu_seconds));
  return try_read_file(command.output).value_or("");
}

}  // namespace

std::string run_ncu(SubmissionRun& run, const fs::path& ncu, const std::string& case_line,
                    Profile& profile) {
  const TemporaryFolder scratch;
  const fs::path made = scratch.path() / "report.ncu-rep";
  // Left to itself, ncu would lock the GPU's clocks.
  std::vector<std::string> command = {
      ncu, "--clock-control=none", "--profile-from-start=off", "--set=full", "--export", made};
  if (profile.kernels.size() > most_launches) {
    command.emplace_back("--kernel-id=:::1");
    run.observer().on_notice(
        fmt::format("a call has {} launches, so Nsight Compute gets only each kernel's first.",
                    profile.kernels.size()));
  }
  run.observer().on_status("running Nsight Compute");
  const auto [ending, output] =
      run.native().run_under(command, Purpose::MarkOneCall, case_line, ncu_seconds);
  if (ending.kind == ExitStatus::Kind::TimedOut) {
    throw UserError(ExitCode::Timeout, "ncu timed out after {:g} s: try a smaller --case",
                    ncu_seconds);
  }
  if (!fs::exists(made)) throw UserError(ExitCode::Error, "ncu wrote no report:\n{}", trim(output));
  profile.digests = digest_ncu_table(read_table(ncu, made));
  if (profile.digests.empty()) {
    run.result().unchecked.emplace_back("a digest of Nsight Compute's report: it timed no kernel");
  }
  return read_file(made);
}

}  // namespace kettle
