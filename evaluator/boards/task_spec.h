#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "boards/phase.h"
#include "support/files.h"

namespace kettle {

inline constexpr const char* reference_file_name = "reference.py";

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

  bool operator==(const CaseLine& other) const { return text == other.text; }
};

/// What ties a spec to a reference that is built into Kettle.
struct BuiltIn {
  std::string reference;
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
  /// From the `kettle:` section. Upstream's specs name neither.
  std::string name;
  std::string dialect;
  int dialect_line = 0;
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
  /// The eval script among `files`. Empty if there is none.
  std::string main;
  /// The Python submission that the board offers as a start. Empty if there is none.
  fs::path starter;
  std::optional<BuiltIn> built_in;
  /// One for each key that looks mistyped, with its place.
  std::vector<std::string> warnings;

  const TaskFile* find_file(std::string_view file_name) const;
  /// Its own, and those of the files that it lists.
  std::set<fs::path> paths() const;
  double timeout(Phase phase) const;

  /// Visits each test and benchmark. A `UserError` from that is given the case's place in the file.
  void for_each_case(const std::function<void(const std::string& line)>& visit) const;

  /// The case lines that the server runs in `phase`, or with `all_cases` every one listed.
  std::vector<std::string> cases(Phase phase, bool all_cases = false) const;
  /// The tests, and then every benchmark.
  std::vector<std::string> every_case() const;
};

/// Reads a `task.yml`, given it or its folder. Throws a `UserError` that names the line.
TaskSpec load_task_spec(const fs::path& path);

}  // namespace kettle
