#pragma once

#include <string>
#include <vector>

#include "result/observer.h"
#include "runner/request.h"

namespace kettle {

struct SweepOptions {
  /// Each as NAME=v1,v2.
  std::vector<std::string> parameters;
  /// Empty for one in the cache, named after all that its times depend on.
  fs::path journal;
  /// Where the winning source goes. Empty for nowhere.
  fs::path output;
  bool uses_slurm = false;
  std::vector<std::string> sbatch_options;

  /// This command's own arguments. Other GPUs and Slurm tasks each run it again, with `shard` set.
  std::vector<std::string> command_line;
  /// "I/N" for every Nth point from the Ith, "task/N" where Slurm gives I, or "finals".
  std::string shard;
  /// The journal's subject, which a shard's own device must not change.
  std::string place;
};

/// `kettle sweep`. Whatever goes wrong, the result says so and has the points that had ended.
Result sweep(const Request& request, const SweepOptions& options, Observer& observer);

}  // namespace kettle
