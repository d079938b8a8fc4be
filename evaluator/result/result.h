#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "boards/phase.h"
#include "result/finding.h"
#include "result/measurements.h"
#include "result/outcome.h"
#include "result/profile.h"
#include "result/seed_risk.h"
#include "result/statistics.h"
#include "result/tuning.h"
#include "result/verdict.h"
#include "support/error.h"
#include "support/file_digests.h"

namespace kettle {

struct CaseResult {
  std::string line;
  Verdict verdict;
  std::optional<Statistics> statistics;
  /// Empty from the official engine, which reports only statistics.
  std::vector<double> samples_ns;
  /// What had been added to the case's seed when a recheck failed.
  std::int64_t seed_step = 0;
  /// Of a timed case's inputs and output buffer. Zero from the official engine.
  std::int64_t bytes = 0;
};

/// A program that ran, as KernelBot records one.
struct ProgramRun {
  std::string command;
  std::string out;
  std::string err;
  int exit_code = 0;
  double seconds = 0;
};

struct Compilation {
  ProgramRun compiler;
  bool nvcc_found = false;
  std::string nvcc_version;
  bool cached = false;
};

/// The official harness's `key: value` output, in order, with each key once.
using FlatResult = std::vector<std::pair<std::string, std::string>>;

struct PhaseResult {
  Phase phase = Phase::Test;
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  std::chrono::system_clock::time_point end = start;
  Outcome outcome;
  std::optional<Compilation> compilation;
  /// Unset if the build failed, or there is no GPU to run it on.
  std::optional<ProgramRun> run;
  bool warm = false;
  /// The cases that ended, whatever happened afterwards.
  std::vector<CaseResult> cases;
  FlatResult flat;
  /// Whether it ended in an exception from the board's checker, over what was returned.
  bool checker_raised = false;
  /// What the submission's builds take when nothing is cached.
  double cold_build_seconds = 0;
  /// Only Kettle's own harness gives it, for the test phase.
  std::optional<Spent> spent;
};

struct System {
  std::string gpu;
  int device_count = 0;
  std::string cpu;
  std::string runtime;
  std::string platform;
  std::string torch;
  std::string hostname;
};

/// All that one command found.
struct Result {
  std::string file;
  std::string command;
  std::string source_hash;
  std::string board;
  /// "cpu" or "cuda:N".
  std::string device;
  /// As `--on` names it. Empty for this one.
  std::string machine;
  std::string engine;
  std::optional<std::int64_t> secret_seed;
  Ranking ranking = Ranking::Last;
  /// False where `--case` replaced the spec's.
  bool has_board_cases = true;
  /// Whether Kettle's own flush stood in for a larger one.
  bool has_small_flush = false;
  /// The longest that each case was timed for, where that was not left to the board's rules.
  std::optional<double> budget_seconds;
  System system;
  /// What the user should know about how the run differs from the board's.
  std::vector<std::string> notices;
  std::vector<PhaseResult> phases;
  Outcome outcome;
  /// Errors first.
  Findings findings;
  /// What Kettle would have looked at, had it been able to.
  std::vector<std::string> unchecked;
  /// The files that it read or looked for, whose change could change it. Not in its JSON.
  std::set<fs::path> inputs;

  // For the history. Only `run_id` is in its JSON.
  std::optional<std::int64_t> run_id;
  /// The bytes that `source_hash` is of, and where they were.
  std::shared_ptr<const std::string> source;
  fs::path source_path;
  /// Those of `inputs` that the submission itself read, as they were then.
  FileDigests files_read;
  /// Whether Triton's interpreter ran it, whose times say nothing of a kernel.
  bool is_interpreted = false;
  /// How its score stands against the best so far.
  std::string standing;

  // Only some commands have these.
  std::vector<PhaseResult> secret_phases;
  /// What `check` has proven and what it has not, in a sentence.
  std::string proof;
  /// Whether the timed phases ran a test case, since no benchmark was small enough.
  bool times_a_test_case = false;
  std::optional<SeedRisk> seeds;
  std::optional<TimeBreakdown> breakdown;
  std::optional<Comparison> comparison;
  std::optional<Sweep> sweep;
  std::optional<Profile> profile;

  void add_inputs(const FileDigests& files);

  /// Whether there is anything to report besides an error that came before any work.
  bool has_begun() const {
    return !phases.empty() || !findings.empty() || outcome.passed() || !proof.empty() || sweep ||
           (comparison && !comparison->variants.empty());
  }

  /// The last phase to run, which is the one that failed if any did. There must be one.
  const PhaseResult& last_phase() const {
    return (secret_phases.empty() ? phases : secret_phases).back();
  }

  /// The last public phase's means in seconds, combined as the board ranks them. Unset unless that
  /// phase was timed and everything passed.
  std::optional<double> score() const;
  std::optional<double> geomean() const;
  /// The standard error of `score()`, from the samples' spread within this one run.
  std::optional<double> score_error() const;

  /// Whether `score()` is what the board would rank: its ranked phase, cases and flush, on a GPU.
  bool is_board_score() const;
};

/// A failed system call is this machine's fault, and never gets the submission's exit code.
Outcome outcome_of(const std::exception& error);

/// Runs `work`, and makes any exception from it the result's outcome.
void catch_into(Result& result, const std::function<void()>& work);

}  // namespace kettle
