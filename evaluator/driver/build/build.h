#pragma once

#include <string>

#include "cache/build_cache.h"
#include "driver/build/source.h"
#include "result/result.h"
#include "support/fd.h"
#include "support/file_digests.h"

namespace kettle {

struct BuildOptions {
  /// For CUDA, as `cuda_architecture` gives it. For the CPU, its model: builds are tuned for it.
  std::string architecture;
  /// Holds kettle/submission.h.
  fs::path include_folder;
  /// See `BuildTrace`.
  fs::path tracer;
  double timeout_seconds = 0;
};

struct Build {
  Outcome outcome;
  Compilation compilation;
  /// What the compiler took, even if that was in an earlier run.
  double cold_seconds = 0;
  /// Held open, so that it stays the same library whatever later happens to the cache.
  Fd library;
  /// The user's files that the compiler read or looked for, apart from the source.
  FileDigests inputs;
};

/// Builds a CUDA or C++ source into a shared library, unless the cache has the one that this would
/// make.
Build build_library(const Source& source, const BuildOptions& options, const BuildCache& cache);

}  // namespace kettle
