#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "boards/phase.h"
#include "support/files.h"

namespace kettle {

/// What the user asked to have done with one submission. Empty means not given.
struct Request {
  fs::path file;
  /// What the user called it, if not by that path: "run:12".
  std::string alias;
  /// Its bytes, where the command has them already and the file is not to be read.
  std::optional<std::string> bytes;
  /// In order. The first that does not pass is the last to run.
  std::vector<Phase> phases;
  std::string board;
  fs::path problems;
  fs::path task;
  std::string engine;
  std::string device;
  /// Where it runs, as `--on` names it.
  std::string machine;
  std::vector<std::string> cases;
  bool all_cases = false;
  std::optional<std::int64_t> secret_seed;
  std::optional<double> timeout_seconds;
  /// For timing each case.
  std::optional<double> budget_seconds;
  bool cold = false;
  /// Whether `load_inline` may build otherwise than by torch's own call to ninja.
  bool builds_quickly = true;
  /// Whether Kettle's own flush may stand in for a larger one.
  bool small_flush = false;
  /// Whether to measure the card's floor after a timed pass.
  bool wants_floor = false;
  /// Whether to look for the cause of a failure.
  bool explains = true;

  bool is_check = false;
  bool only_static = false;
  /// As the board names it.
  std::string gpu;
  /// How many secret seeds to try on each case.
  std::optional<std::int64_t> seeds;
  /// Stand in for the headers that the board's compilers find by themselves, such as CUTLASS's.
  std::vector<fs::path> system_includes;

  std::string name() const { return alias.empty() ? file.string() : alias; }
};

}  // namespace kettle
