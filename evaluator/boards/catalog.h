#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "boards/dialect.h"
#include "boards/task_spec.h"

namespace kettle {

struct Board {
  std::string name;
  TaskSpec spec;
  /// Unset where Kettle does not recognise the eval script.
  std::optional<Dialect> dialect;
  /// What a checkout has changed of a built-in board: "Python files". Empty for nothing.
  std::string changed_parts;
  /// As its competition gives it, in UTC: "2026-01-20 7:59", or a day alone. Empty for none.
  std::string deadline;

  /// A deadline that the server could not read never passes.
  bool is_closed(
      std::chrono::system_clock::time_point now = std::chrono::system_clock::now()) const;

  /// Why only the task's eval script can run it. Empty if Kettle's harness can.
  std::string why_official() const;
  bool runs_natively() const { return why_official().empty(); }

  /// Whether Kettle's harness runs it with the task's own `reference.py`, and so in Python.
  bool has_python_task() const { return runs_natively() && !spec.built_in; }

  /// The spec's, unless the eval script overrules it.
  Ranking ranking() const {
    return dialect && dialect->leaderboard.only_last_case ? Ranking::Last : spec.ranking;
  }

  int inputs_in_a_sample(const std::string& case_line) const {
    return dialect ? dialect->batch.size_for(parse_case(case_line, dialect->cases)) : 1;
  }

  bool uses_graphs() const { return dialect && dialect->clock == Dialect::Clock::Graph; }
  CaseRules case_rules() const { return dialect ? dialect->cases : CaseRules(); }
};

/// Finds boards among Kettle's own specs and in a checkout of gpu-mode/reference-kernels.
/// Where both have a board, the checkout's wins.
class Catalog {
 public:
  /// Gives what a dialect's `syntax_digest` is, for a script.
  using DigestSyntax = std::function<std::string(const fs::path& script)>;

  /// `problems` is a checkout or its `problems` folder, or empty for none. Without `digest_syntax`,
  /// an eval script is recognised only by its very text.
  Catalog(fs::path task_specs, const fs::path& problems, DigestSyntax digest_syntax = {});

  std::vector<std::string> names() const;

  /// Throws a usage error, with the nearest name, if there is no such board.
  Board find(const std::string& name) const;

  /// The board that one `task.yml` describes.
  Board load(const fs::path& task) const;

  bool is_built_in(const std::string& name) const;

 private:
  struct Listing {
    std::string name;
    fs::path task;
    std::vector<std::string> gpus;
    std::string deadline;
  };

  void list_checkout(const fs::path& problems);
  Dialect named_dialect(const TaskSpec& spec) const;
  std::optional<Dialect> dialect_with(const char* key, const std::string& digest) const;

  /// Ties an upstream task to Kettle's dialect and reference, if its files are the known ones.
  void recognise(Board& board) const;
  void note_changes(Board& board) const;

  fs::path task_specs_;
  DigestSyntax digest_syntax_;
  std::vector<Listing> built_in_;
  std::vector<Listing> checkout_;
};

/// The digest that a spec's `upstream_digest` gives: of every file but the submission and the eval
/// script, in name order, whatever their line endings.
std::string upstream_digest(const TaskSpec& spec);

}  // namespace kettle
