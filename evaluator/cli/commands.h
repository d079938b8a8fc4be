#pragma once

#include <string>

#include "contest/compare.h"
#include "contest/sweep.h"
#include "profile/profile.h"
#include "runner/request.h"
#include "support/error.h"

namespace kettle {

/// The command line, parsed. Each command reads the part that it has options for.
struct Options {
  Request request;
  /// Each a path, "-" for stdout, or empty.
  std::string json;
  std::string html;
  std::string benchmark_out;
  bool watch = false;
  /// Empty for the command's default.
  fs::path output;
  /// Empty for the board's default.
  std::string language;
  bool verifies = true;
  /// For a command that takes several.
  std::vector<std::string> files;
  Stakes stakes;
  bool fails_if_slower = false;
  SweepOptions sweep;
  ProfileOptions profile;
};

/// `test`, `benchmark`, `leaderboard` and `check`.
ExitCode run_evaluate(const Options& options);
ExitCode run_new(const Options& options);
ExitCode run_pack(const Options& options);
ExitCode run_compare(const Options& options);
ExitCode run_sweep(Options options);
ExitCode run_profile(const Options& options);
ExitCode run_report(const Options& options);
ExitCode run_boards(const Options& options);
ExitCode run_doctor(const Options& options);
ExitCode run_stop();

}  // namespace kettle
