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
  std::string python_version;
};

TorchPackage installed_torch();

/// Why Kettle's workers cannot load that torch, with the command that puts it right.
/// LibTorch has no stable ABI, so only the very build that they were compiled against will do.
std::optional<std::string> torch_mismatch();

/// Throws that as a usage error.
void require_matching_torch();

/// Makes a program with this environment load the LibTorch of that torch, and no other.
void add_libtorch(Environment& environment);

}  // namespace kettle
