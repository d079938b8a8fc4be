#pragma once

#include <string>

#include "runner/request.h"
#include "support/error.h"

namespace kettle {

/// The command line, parsed. Each command reads the part that it has options for.
struct Options {
  Request request;
  /// A path, "-" for stdout, or empty.
  std::string json;
  bool watch = false;
  /// Empty for the command's default.
  fs::path output;
  std::string language = "cuda";
  bool verifies = true;
};

/// `test`, `benchmark`, `leaderboard` and `check`.
ExitCode run_evaluate(const Options& options);
ExitCode run_new(const Options& options);
ExitCode run_pack(const Options& options);
ExitCode run_boards(const Options& options);
ExitCode run_doctor(const Options& options);
ExitCode run_stop();

}  // namespace kettle
