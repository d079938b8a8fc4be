#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compile/build.h"
#include "runner/engine.h"
#include "runner/supervise.h"
#include "runner/workers.h"

namespace kettle {

/// Kettle's own harness. The plan's board must run natively.
class NativeEngine final : public Engine {
 public:
  /// Sets about `expected_jobs` workers starting. It can run more.
  NativeEngine(const Plan& plan, Observer& observer, std::size_t expected_jobs);

  PhaseResult run(Phase phase, std::optional<std::int64_t> seed) override;

  // The rest need a submission that has built, and a device that can run it.

  /// The cases must have their seeds mixed already.
  Probed examine(std::vector<std::string> cases, double timeout_seconds);

  /// With no `timed_case`, it only tries seeds.
  Probed measure(std::string timed_case, std::vector<std::string> seeded_cases,
                 const SeedSearch& search, double timeout_seconds);

  /// Tests one case under `tool`, in a build with line numbers, and returns what was printed.
  std::string run_under(std::vector<std::string> tool, const std::string& case_line,
                        double timeout_seconds);

  /// Files besides the submission that went into its build.
  std::vector<fs::path> dependencies() const;

 private:
  Build compile(const Source& source);
  Job make_job(std::vector<std::string> cases) const;
  Workers& workers();
  Probed probe(const Job& job, double timeout_seconds);

  template <typename Product, typename Supervise>
  Product run_in_worker(const Job& job, double timeout_seconds, const Supervise& supervise);

  const Plan& plan_;
  Observer& observer_;
  BuildCache cache_ = BuildCache::standard();
  /// Changes when this run, or another, adds an entry.
  std::string cache_stamp_ = file_stamp(cache_.folder());
  std::optional<Build> build_;
  /// Unset where there is no device to run on.
  std::optional<Workers> workers_;
};

}  // namespace kettle
