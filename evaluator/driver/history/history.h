#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/history/database.h"
#include "result/score.h"

namespace kettle {

/// Runs whose scores can be compared.
struct League {
  std::string board;
  /// A GPU's model, or "cpu".
  std::string device_kind;
  /// See `cases_key`.
  std::string cases;

  auto operator<=>(const League&) const = default;
};

/// What `kettle log` lists of a run.
struct PastRun {
  std::int64_t id = 0;
  std::string time;
  std::string command;
  /// As the user spelt it.
  std::string file;
  std::string source_hash;
  std::string device;
  std::string verdict;
  std::optional<Score> score;
  std::string note;
  League league;
  /// Absolute. `task` is empty unless `--task` named one.
  std::string path;
  std::string task;
};

/// By absolute path: a submission, and the user's files that it read.
using SourceFiles = std::map<fs::path, std::string>;

struct NewRun : PastRun {
  SourceFiles files;
  bool has_board_cases = true;
  /// Whether its score is a kernel's, and of a file that the server would take.
  bool can_be_best = false;
  /// Whether it shows that these files can be no best, whatever their other runs scored.
  bool disqualifies = false;
};

struct CaseTime {
  std::string line;
  Score mean;
};

/// Empty means any.
struct RunFilter {
  std::string board;
  std::string path;
  std::optional<std::int64_t> id;
  std::optional<std::int64_t> limit;
};

/// Every run that was kept. Many processes may use it at once. Its failures are usage errors.
class History {
 public:
  /// The user's own, which is created if there is none.
  History();

  static fs::path file();

  /// Keeps all of it or nothing. `result_for` gives its JSON, which holds its id.
  std::int64_t add(const NewRun& run,
                   const std::function<std::string(std::int64_t id)>& result_for);

  /// Newest first.
  std::vector<PastRun> list(const RunFilter& filter) const;
  std::string result_of(std::int64_t id) const;
  SourceFiles files_of(std::int64_t id) const;

  /// For reading many runs, which share most of their files. By absolute path.
  std::map<fs::path, std::string> hashes_of(std::int64_t id) const;
  /// Nothing if it is missing or damaged.
  std::optional<std::string> source_with(const std::string& hash) const;

  /// From its last timed phase, in the order that they ran in. None if its result is damaged.
  std::vector<CaseTime> case_times_of(std::int64_t id) const;

  /// The latest that has a best, among those like `wanted` where that is not empty. One with the
  /// board's own cases comes first. A `device_kind` of "cuda" is any GPU.
  std::optional<League> find_league(const League& wanted) const;
  std::optional<PastRun> best_in(const League& league) const;
  /// The runs that `best_in` chooses among.
  std::set<std::int64_t> ids_that_may_be_best() const;

 private:
  Database database_;
};

}  // namespace kettle
