#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/files.h"

namespace kettle {

/// Slurm's commands. Each throws a `UserError` with Slurm's own words if it fails.
class Slurm {
 public:
  /// Tasks write what they print to `log_folder`, which must be on a disk that the nodes share.
  Slurm(std::vector<std::string> sbatch_options, fs::path log_folder);

  std::size_t max_array_size() const;

  /// Starts `tasks` copies of the command as a job array, and returns its id.
  std::string submit(std::size_t tasks, const std::vector<std::string>& command) const;

  /// Waits until no task of the job is pending or running, calling `on_poll` meanwhile.
  /// On Ctrl-C it cancels the job, and throws.
  static void wait(const std::string& job, const std::function<void()>& on_poll);

  /// The last line that any of the job's tasks printed.
  std::string last_words(const std::string& job) const;

 private:
  std::vector<std::string> sbatch_options_;
  fs::path log_folder_;
};

}  // namespace kettle
