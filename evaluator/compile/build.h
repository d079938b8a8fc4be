#pragma once

#include <string>
#include <vector>

#include "compile/build_cache.h"
#include "compile/source.h"
#include "result/result.h"
#include "support/fd.h"

namespace kettle {

struct BuildOptions {
  /// For CUDA, as `cuda_architecture` gives it. For the CPU, its model: builds are tuned for it.
  std::string architecture;
  /// Holds kettle/submission.h.
  fs::path include_folder;
  double timeout_seconds = 0;
};

struct Build {
  Outcome outcome;
  Compilation compilation;
  /// What the compiler took, even if that was in an earlier run.
  double cold_seconds = 0;
  /// Held open, so that it stays the same library whatever later happens to the cache.
  Fd library;
  /// The files that it was built from, apart from the source.
  std::vector<fs::path> dependencies;

  /// A path by which a worker can load the library, while this object lives.
  std::string library_path() const;
};

/// Builds a CUDA or C++ source into a shared library, unless the cache has one made from the same
/// source, headers, libraries, flags, compiler and architecture.
Build build_library(const Source& source, const BuildOptions& options, const BuildCache& cache);

}  // namespace kettle
