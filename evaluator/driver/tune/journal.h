#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/tune/point_keeper.h"

namespace kettle {

/// A sweep's finished points, one line of JSON each. docs/sweeping.md gives the format.
///
/// Lines are only ever appended, under a lock, so any number of processes can share it and a kill
/// costs at most the line being written.
class Journal final : public PointKeeper {
 public:
  /// Creates it if it is missing. `subject` names all that its times depend on. Throws a usage
  /// error if the file is anything else, or is for another subject.
  Journal(fs::path path, const std::string& subject);

  const fs::path& path() const { return path_; }

  /// Takes in what has been appended since the last time.
  void refresh();

  /// The last record of each point's screening.
  const std::map<Parameters, Point>& points() const { return points_; }
  /// The last finalists, as they were timed afresh.
  const std::vector<Point>& finals() const { return finals_; }
  /// The last finals of that case with those very points, if there were any.
  std::optional<CaseFinals> find(const CaseFinals& entrants) const;
  /// The last Slurm job that was started for it. Empty if none was.
  const std::string& job() const { return job_; }
  const FileDigests& inputs() const { return inputs_; }

  /// Sets aside what a new run cannot trust: every point if one of the files that they read has
  /// changed, whose name it returns, and otherwise those whose failure may not come again.
  std::optional<std::string> set_aside_what_is_stale();

  /// No earlier line counts any more.
  void start_afresh(const std::string& what_changed);

  void add(const Point& point, const FileDigests& inputs) override;
  void add_finals(const std::vector<Point>& finalists) override;
  void add_case_finals(const CaseFinals& finals) override;
  void add_job(const std::string& id);

 private:
  void append(const std::string& line, bool only_if_empty = false);
  void take_in(std::string_view line);

  fs::path path_;
  std::size_t bytes_read_ = 0;
  std::map<Parameters, Point> points_;
  std::vector<Point> finals_;
  std::map<std::string, CaseFinals> case_finals_;
  std::string job_;
  FileDigests inputs_;
};

}  // namespace kettle
