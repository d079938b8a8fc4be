#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "result/statistics.h"
#include "result/verdict.h"
#include "spec/phase.h"
#include "support/error.h"

namespace kettle {

/// How a phase, or a whole evaluation, came out.
struct Outcome {
  ExitCode code = ExitCode::Pass;
  /// The cause, for anything but a pass or a wrong result.
  std::string message;

  bool passed() const { return code == ExitCode::Pass; }
  bool reached_verdict() const { return passed() || code == ExitCode::WrongResult; }

  /// "pass", "fail", "timeout", "not-run" or "error".
  const char* verdict() const;
};

struct CaseResult {
  std::string line;
  Verdict verdict;
  std::optional<Statistics> statistics;
  /// Empty from the official engine, which reports only statistics.
  std::vector<double> samples_ns;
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
  bool cached = false;
};

/// The official harness's `key: value` output, in order.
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

/// All that one `test`, `benchmark` or `leaderboard` command found.
struct Result {
  std::string file;
  std::string source_hash;
  std::string board;
  /// "cpu" or "cuda:N".
  std::string device;
  std::string engine;
  std::optional<std::int64_t> secret_seed;
  Ranking ranking = Ranking::Last;
  /// False where `--case` replaced the spec's.
  bool has_board_cases = true;
  System system;
  /// What the user should know about how the run differs from the board's.
  std::vector<std::string> notices;
  std::vector<PhaseResult> phases;
  Outcome outcome;

  /// The last phase's means in seconds, combined as the board ranks them. Unset unless that phase
  /// was timed and everything passed.
  std::optional<double> score() const;
  std::optional<double> geomean() const;

  /// Whether `score()` is what the board would rank: its ranked phase and cases, on a GPU.
  bool is_board_score() const;

  /// The first finding of each code, with the case that gave it.
  std::vector<std::pair<Finding, std::string>> findings() const;
};

}  // namespace kettle
