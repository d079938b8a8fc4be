#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/build/build.h"
#include "driver/build/library_copy.h"
#include "driver/machine/device_lock.h"
#include "driver/workers/engine.h"
#include "driver/workers/supervise.h"
#include "driver/workers/timing_worker.h"
#include "driver/workers/workers.h"
#include "support/temporary_folder.h"

namespace kettle {

/// Builds the plan's source, or a variation of it, for the plan's device.
Build build_submission(const Plan& plan, const Source& source, const BuildCache& cache);

/// Kettle's own harness. The plan's board must run natively.
class NativeEngine final : public Engine {
 public:
  /// Sets about `expected_jobs` workers starting. It can run more.
  NativeEngine(const Plan& plan, Observer& observer, std::size_t expected_jobs);

  PhaseResult run(Phase phase, std::optional<std::int64_t> seed) override;

  /// Compiles the submission, the first time. The outcome says whether it can now run here.
  PhaseResult get_built();

  /// The library that it was built into, or is. Unset for Python.
  std::optional<fs::path> library() const;

  // The rest need a submission that has built, and a device that can run it.

  /// The cases must have their seeds mixed already.
  ProbeResults probe_cases(std::vector<std::string> cases, double timeout_seconds);

  /// With no `timed_case`, it only tries seeds.
  ProbeResults measure(std::string timed_case, std::vector<std::string> seeded_cases,
                       const SeedSearch& search, double timeout_seconds);

  ProbeResults try_other_inputs(std::vector<std::string> stricter_cases, OtherInputs others,
                                double timeout_seconds);

  /// Leaves a trace of each case's calls in `folder`, with any code that Python built.
  ProbeResults trace(std::vector<std::string> cases, const fs::path& folder,
                     double timeout_seconds);

  /// Needs a plan that `is_dry_run`.
  ProbeResults dry_run(std::vector<std::string> cases, double timeout_seconds);

  struct ToolRun {
    ExitStatus ending;
    std::string printed;
  };

  /// Runs one case under `tool`. Line numbers take a build of their own.
  ToolRun run_under(std::vector<std::string> tool, Purpose purpose, const std::string& case_line,
                    double timeout_seconds, bool needs_lines = true);

  /// Starts a worker that runs these tests, and stays to be timed. It holds `lock` too, until it
  /// has gone.
  TimingWorker enter(std::vector<std::string> tests, const DeviceLock& lock);

  /// Sets workers starting for this many more jobs.
  void expect(std::size_t jobs) { workers().expect(jobs); }

  /// Starts every later worker cold, because the submission sets this variable.
  void go_cold(const std::string& variable);

  /// The user's files that its build and its jobs have read, or looked for, so far.
  const FileDigests& inputs() const { return inputs_; }

 private:
  Job make_job(std::vector<std::string> cases) const;
  Workers& workers();
  void compile_ahead_for(Job& job);
  ProbeResults probe(const Job& job, double timeout_seconds);

  template <typename Product, typename Supervise>
  Product run_in_worker(const Job& job, double timeout_seconds, const Supervise& supervise);

  const Plan& plan_;
  Observer& observer_;
  BuildCache cache_ = BuildCache::standard();
  /// Changes when this run, or another, adds an entry.
  std::string cache_stamp_ = file_stamp(cache_.folder());
  std::optional<Build> build_;
  std::optional<LibraryCopy> library_copy_;
  FileDigests inputs_;
  /// The work folder of a task with its own reference.
  std::optional<TemporaryFolder> task_folder_;
  /// Unset where it cannot run here.
  std::optional<Workers> workers_;
};

}  // namespace kettle
