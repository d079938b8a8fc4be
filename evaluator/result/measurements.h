#pragma once

#include <cstdint>
#include <string>

namespace kettle {

/// How one case fared under many secret seeds.
struct SeedTally {
  std::string case_line;
  std::int64_t tried = 0;
  std::int64_t failed = 0;
  /// The largest error over what the tolerance allows. Zero on a board that has no tolerance.
  double worst_share = 0;
  /// The first secret seed that failed, or else the one with that error.
  std::int64_t worst_secret_seed = 0;
  double seconds = 0;

  bool operator==(const SeedTally&) const = default;
};

/// Where the test phase's time went, in seconds.
struct Spent {
  double compiling = 0;
  double on_inputs = 0;
  double in_kernel = 0;
  /// The reference, and the comparison with it.
  double checking = 0;

  Spent& operator+=(const Spent& more) {
    return *this = {compiling + more.compiling, on_inputs + more.on_inputs,
                    in_kernel + more.in_kernel, checking + more.checking};
  }

  bool operator==(const Spent&) const = default;
};

/// How much of a submission a dry run has built, and followed.
struct DryRunTally {
  /// Its Triton kernels, and its calls that build extensions.
  int kernels = 0;
  int built_kernels = 0;
  int cases = 0;
  /// Those that it was called on to the end, with nothing guessed.
  int followed_cases = 0;
  /// What each takes with nothing cached.
  double extension_seconds = 0;
  double triton_seconds = 0;

  bool operator==(const DryRunTally&) const = default;
};

/// What a score on a GPU is judged against, in nanoseconds.
struct TimeBreakdown {
  /// Moving the case's bytes at the speed of a plain copy.
  double floor_ns = 0;
  /// The submission's time when all its work is queued before the clock starts. Zero for a
  /// submission too slow for that to matter.
  double queued_ns = 0;
  /// The host's time in one call, and how much of that the board's cache flush can hide.
  double launch_ns = 0;
  double flush_ns = 0;
  /// Counting what is read and what is written.
  double copy_bytes_per_ns = 0;

  bool operator==(const TimeBreakdown&) const = default;
};

/// What a profile learns of one case, besides its launches.
struct CaseCosts {
  /// The host's time in one call, untraced.
  double host_ns = 0;
  /// The reference's floating-point operations. Zero where there are none to count.
  double operations = 0;
  /// What those take at the rate of a large product, in their own dtypes and in 16 bits or fewer.
  double compute_ns = 0;
  double tensor_core_ns = 0;

  bool operator==(const CaseCosts&) const = default;
};

}  // namespace kettle
