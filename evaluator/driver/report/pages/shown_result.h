#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/history/history.h"

namespace kettle {

/// What a page needs of one result. Only the fields that end in `html` are escaped.
struct ShownResult {
  /// The result's own file, or "run:12".
  std::string name;
  /// The submission.
  std::string file;
  std::string verdict;
  std::optional<std::int64_t> run_id;
  /// When its first phase began, if any did.
  std::string time;
  /// From the history, since a result has none.
  std::string note;
  std::optional<Score> score;
  bool is_interpreted = false;
  /// As in the history, it has no cases without a score.
  League league;
  std::vector<std::string> cases;
  /// Equal for two copies of one result, however each was saved.
  std::string identity;
  std::string summary_html;
  std::string details_html;
};

/// Throws `std::runtime_error` if that is not a result.
ShownResult read_result(const std::string& name, std::string_view json);

/// A different one for each: its file, and where that is not enough its note, run, time or name.
std::vector<std::string> titles_for(const std::vector<ShownResult>& results);

}  // namespace kettle
