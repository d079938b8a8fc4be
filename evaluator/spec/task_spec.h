#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "spec/phase.h"
#include "support/files.h"

namespace kettle {

/// A file that the server puts into a run's work folder.
struct TaskFile {
  /// Relative, and inside that folder.
  std::string name;
  /// Empty for the submission itself.
  fs::path source;
};

/// A case line and where the spec gives it.
struct CaseLine {
  std::string text;
  int line = 0;
};

/// The `kettle:` section, which ties a spec to a reference that is built into Kettle.
struct BuiltIn {
  std::string reference;
  std::string dialect;
  int dialect_line = 0;
  /// The digest of the upstream Python files whose behaviour that reference reproduces.
  std::string upstream_digest;
  /// The case parameters whose product is a case's size, and what one unit of it takes to
  /// generate and check on a CPU. Only good for telling seconds from minutes.
  std::vector<std::string> size_factors;
  double cpu_nanoseconds = 0;
};

/// A `task.yml`, upstream's or Kettle's.
struct TaskSpec {
  fs::path path;
  /// Only Kettle's own specs name their board.
  std::string name;
  std::string description;
  std::vector<std::string> gpus;
  std::vector<CaseLine> tests;
  std::vector<CaseLine> benchmarks;
  Ranking ranking = Ranking::Last;
  double test_timeout = 180;
  double benchmark_timeout = 180;
  double ranked_timeout = 180;
  /// Mixed into the cases of the public run, as a secret seed is in the secret one.
  std::optional<std::int64_t> seed;
  bool multi_gpu = false;
  std::vector<TaskFile> files;
  /// The eval script among `files`.
  std::string main;
  std::optional<BuiltIn> built_in;

  double timeout(Phase phase) const;

  /// The case lines that the server runs in `phase`, or with `all_cases` every one listed.
  std::vector<std::string> cases(Phase phase, bool all_cases = false) const;
};

/// Reads a `task.yml`, given it or its folder. Throws a `UserError` that names the line.
TaskSpec load_task_spec(const fs::path& path);

}  // namespace kettle
