#pragma once

#include <optional>
#include <string>

#include "process/environment.h"
#include "support/files.h"

namespace kettle {

/// The torch that the installation's Python would import now. All is empty if it has none.
struct TorchPackage {
  fs::path folder;
  std::string version;
  /// Empty for a CPU-only torch.
  std::string cuda_version;
  fs::path python_prefix;
  /// Such as "3.12", or "3.13t" if it is free-threaded.
  std::string python_version;

  /// LibTorch has no stable ABI, so a worker serves only the torches that have the same of this.
  /// conda's versions, unlike pip's, do not tell a CUDA build from a CPU one.
  std::string abi() const { return version + ' ' + cuda_version + ' ' + python_version; }

  /// pip keeps everything in the package, and conda moves much of it to the environment's folders.
  std::optional<fs::path> find(const fs::path& file) const;
};

TorchPackage installed_torch();

/// That there is none, and how to get one. Empty if there is.
std::string find_missing_torch();

/// Throws that as `not-run`, or as a usage error if KETTLE_PYTHON names no program.
TorchPackage require_torch();

/// A warning, unless `version` is of a release that Kettle is tested with.
std::optional<std::string> warn_of_untested_torch(const std::string& version);

/// Makes a program with this environment load the LibTorch of that torch, and no other.
void add_libtorch(Environment& environment);

}  // namespace kettle
