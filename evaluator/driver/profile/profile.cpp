#include "driver/profile/profile.h"

#include <algorithm>

#include "driver/build/toolchain.h"
#include "driver/evaluate/explain.h"
#include "driver/profile/machine_code.h"
#include "driver/profile/ncu.h"
#include "driver/profile/timeline.h"
#include "support/temporary_folder.h"
#include "support/text.h"

namespace kettle {
namespace {

/// The benchmark, the breakdown and the trace.
constexpr std::size_t jobs_in_a_profile = 3;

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

void add_machine_code(std::vector<KernelProfile>& launches,
                      const std::vector<KernelProfile>& built) {
  for (KernelProfile& kernel : launches) {
    // Triton's specialisations of one kernel share its name.
    const auto match = std::ranges::find_if(built, [&](const KernelProfile& other) {
      return other.name == kernel.name && other.registers == kernel.registers;
    });
    if (match == built.end()) continue;
    kernel.spill_bytes = match->spill_bytes;
    kernel.sass = match->sass;
  }
}

void trace(SubmissionRun& run, const std::vector<std::string>& lines, bool with_sass,
           Profile& profile) {
  Result& result = run.result();
  const TemporaryFolder folder;
  const ProbeResults probed = run.native().trace(lines, folder.path(), run.probe_timeout());
  run.add(probed);
  std::vector<fs::path> binaries(fs::directory_iterator(folder.path()), {});
  std::erase_if(binaries, [](const fs::path& file) { return file.extension() == ".trace"; });
  append(binaries, run.native().library());
  const std::vector<KernelProfile> built = kernels_in(binaries, with_sass, result);

  for (std::size_t i = 0; i < probed.traced.size() && result.breakdown; ++i) {
    const CaseResult& timed = result.phases.back().cases.at(i);
    profile.kernels = read_timeline(read_file(folder.path() / trace_file_name(i)));
    add_machine_code(profile.kernels, built);
    profile.cases.push_back(
        {.line = timed.line,
         .score_ns = timed.statistics.value_or(Statistics()).mean,
         .bytes = timed.bytes,
         .memory_ns = static_cast<double>(timed.bytes) / result.breakdown->copy_bytes_per_ns,
         .costs = probed.traced[i],
         .kernels = group_by_kernel(profile.kernels)});
    if (!profile.kernels.empty()) continue;
    result.unchecked.push_back(
        fmt::format("the kernels of '{}': CUPTI saw none. Either it launches none, or another "
                    "profiler holds the GPU",
                    timed.line));
  }
}

/// Empty if there is some to show, or another reason has been given.
std::string why_no_sass(const Plan& plan, const Profile& profile) {
  const auto has_sass = [](const KernelProfile& kernel) { return !kernel.sass.empty(); };
  const auto has_any = [&](const CaseProfile& timed) {
    return std::ranges::any_of(timed.kernels, has_sass);
  };
  if (std::ranges::any_of(profile.kernels, has_sass) ||
      std::ranges::any_of(profile.cases, has_any) || !find_cuobjdump())
    return {};
  if (plan.gpu) {
    return "its kernels all come from libraries, or from a compiler other than nvcc and Triton";
  }
  return plan.source.language == Language::Python
             ? "a Python file's kernels are built only when they run on a GPU"
             : "it has no device code";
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
  if (!result.outcome.passed() && result.outcome.code != ExitCode::NotRun) {
    return explain_failure(run, result.phases.back(), run.plan().seed());
  }
  if (result.outcome.passed() && run.plan().gpu) {
    run.measure_time_breakdown();
    const std::vector<std::string> lines =
        cases_as_run(run.plan(), Phase::Benchmark, run.plan().seed());
    trace(run, lines, options.with_sass, profile);
    if (options.with_ncu && ncu) profiled.ncu_report = run_ncu(run, *ncu, lines.back(), profile);
  }
  if (const std::string why = options.with_sass ? why_no_sass(run.plan(), profile) : "";
      !why.empty()) {
    result.unchecked.push_back("machine code: " + why);
  }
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
