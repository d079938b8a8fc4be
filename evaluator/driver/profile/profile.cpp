#include "driver/profile/profile.h"

#include <algorithm>

#include "driver/build/toolchain.h"
#include "driver/evaluate/explain.h"
#include "driver/profile/machine_code.h"
#include "driver/profile/timeline.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

/// The benchmark, the breakdown and the trace.
constexpr std::size_t jobs_in_a_profile = 3;

/// Nsight Compute replays each kernel some forty times.
constexpr double ncu_seconds = 600;

std::vector<KernelProfile> kernels_in(const std::vector<fs::path>& binaries, bool with_sass,
                                      Result& result) {
  const auto cuobjdump = find_cuobjdump();
  std::vector<KernelProfile> kernels;
  if (!cuobjdump) {
    result.unchecked.emplace_back("spills and machine code, which need the Toolkit's cuobjdump");
    return kernels;
  }
  for (const fs::path& binary : binaries)
    append(kernels, read_machine_code(*cuobjdump, binary, with_sass));
  return kernels;
}

std::vector<KernelProfile> trace(SubmissionRun& run, const std::string& case_line, bool with_sass) {
  const TemporaryFolder folder;
  run.add(run.native().trace(case_line, folder.path(), run.probe_timeout()));
  const auto text = try_read_file(folder.path() / trace_file_name);
  if (!text) return {};
  std::vector<KernelProfile> launched = read_timeline(*text);
  if (launched.empty()) {
    run.result().unchecked.emplace_back(
        "its kernels: CUPTI saw none. Another profiler may hold the GPU");
  }

  std::vector<fs::path> binaries(fs::directory_iterator(folder.path()), {});
  std::erase(binaries, folder.path() / trace_file_name);
  append(binaries, run.native().library());
  const std::vector<KernelProfile> built = kernels_in(binaries, with_sass, run.result());
  for (KernelProfile& kernel : launched) {
    // Triton's specialisations of one kernel share its name.
    const auto match = std::ranges::find_if(built, [&](const KernelProfile& other) {
      return other.name == kernel.name && other.registers == kernel.registers;
    });
    if (match == built.end()) continue;
    kernel.spill_bytes = match->spill_bytes;
    kernel.sass = match->sass;
  }
  return launched;
}

std::string run_ncu(SubmissionRun& run, const fs::path& ncu, const std::string& case_line) {
  const TemporaryFolder scratch;
  const fs::path made = scratch.path() / "report.ncu-rep";
  run.observer().on_status("running Nsight Compute");
  // Left to itself, ncu would lock the GPU's clocks.
  const auto [ending, output] = run.native().run_under(
      {ncu, "--clock-control=none", "--profile-from-start=off", "--set=full", "--export", made},
      Purpose::MarkOneCall, case_line, ncu_seconds);
  if (ending.kind == ExitStatus::Kind::TimedOut) {
    throw UserError(ExitCode::Timeout, "ncu timed out after {:g} s: try a smaller --case",
                    ncu_seconds);
  }
  if (!fs::exists(made)) throw UserError(ExitCode::Error, "ncu wrote no report:\n{}", trim(output));
  return read_file(made);
}

void run_profile(const Request& request, const ProfileOptions& options, Observer& observer,
                 Result& result, Profiled& profiled) {
  Plan plan = make_plan(request, read_source(request.file));
  plan.needs_true_lines = true;
  require_native(plan, "profile");
  const auto ncu = find_toolkit_program("ncu");
  if (options.with_ncu && (!ncu || !plan.gpu)) {
    throw UserError(ExitCode::Usage, "--ncu needs {}",
                    plan.gpu ? "Nsight Compute's ncu, which was not found" : "a GPU");
  }
  SubmissionRun run(std::move(plan), jobs_in_a_profile, observer, result);
  run.run_phases(result.phases, run.plan().seed());
  Profile& profile = result.profile.emplace();
  if (!run.plan().gpu)
    result.unchecked.emplace_back("kernels' times and the floor, which need a GPU");
  if (const auto library = run.native().library();
      library && result.outcome.code == ExitCode::NotRun) {
    profile.kernels = kernels_in({*library}, options.with_sass, result);
  }
  if (!result.outcome.passed())
    return explain_failure(run, result.phases.back(), run.plan().seed());
  if (!run.plan().gpu) return;

  run.measure_time_breakdown();
  const std::string case_line =
      cases_as_run(run.plan(), Phase::Benchmark, run.plan().seed()).back();
  profile.kernels = trace(run, case_line, options.with_sass);
  if (options.with_ncu && ncu) profiled.ncu_report = run_ncu(run, *ncu, case_line);
}

}  // namespace

Profiled profile(const Request& request, const ProfileOptions& options, Observer& observer) {
  Profiled profiled;
  profiled.result =
      run_command("profile", request.file, observer, [&](Observer& told, Result& result) {
        run_profile(request, options, told, result, profiled);
      });
  return profiled;
}

}  // namespace kettle
