#pragma once

#include <memory>
#include <string>
#include <vector>

#include "driver/tune/sweep_step.h"

namespace kettle {

struct SweepOptions {
  /// Each as NAME=v1,v2.
  std::vector<std::string> parameters;
  /// Empty for one in the cache, named after all that its times depend on.
  fs::path journal;
  bool is_per_case = false;
  bool uses_slurm = false;
  std::vector<std::string> sbatch_options;
  /// If there are any, they run the points, and only the journal is here.
  std::vector<std::shared_ptr<SweepMachine>> machines;

  /// This command's own arguments. Other GPUs and Slurm tasks each run it again, with `shard` set.
  std::vector<std::string> command_line;
  /// "I/N" for every Nth point from the Ith, "task/N" where Slurm gives I, or "finals".
  std::string shard;
  /// The journal's subject, which a shard's own device must not change.
  std::string place;
  /// The source as the parent read it, for a shard to read in its place.
  fs::path snapshot;
};

struct Swept {
  Result result;
  /// Whether the best point was shown to be faster than the unchanged file, or passes where that
  /// fails.
  bool has_win = false;
  /// The bytes of the winner's source, or with no win of the unchanged file.
  std::string best_source;
};

/// `kettle sweep`. Whatever goes wrong, the result says so and has the points that had ended.
Swept sweep(const Request& request, const SweepOptions& options, Observer& observer);

}  // namespace kettle
