#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "boards/catalog.h"

namespace kettle {

/// Fills a work folder as the server does.
void write_task_files(const TaskSpec& spec, std::string_view submission, const fs::path& folder);

/// What a task's Python files show without being run.
struct TaskOutline {
  /// Those that they import and this Python lacks.
  std::vector<std::string> missing_packages;
  /// `generate_input`'s, and whether each is required. Unset if that cannot be told.
  std::optional<std::map<std::string, bool>> parameters;
  /// For those that pick a distribution, the words that the reference compares them with.
  std::map<std::string, std::vector<std::string>> choices;

  /// Throws a bad-spec `UserError` unless `generate_input` could be called on this case.
  void require_fitting(const std::string& case_line, const CaseRules& rules) const;
};

/// Of the files that the one engine or the other would import. For Kettle's own, throws a bad-spec
/// `UserError` if the reference is not valid Python or lacks a function.
TaskOutline outline_task(const Board& board, bool for_official_engine);

}  // namespace kettle
