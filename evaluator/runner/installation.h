#pragma once

#include <string>

#include "support/files.h"

namespace kettle {

/// Where this Kettle's parts are, and the Python and torch that it was built for.
struct Installation {
  fs::path task_specs;
  fs::path starters;
  fs::path launcher_folder;
  fs::path include_folder;
  fs::path native_host;
  fs::path python_host;
  fs::path python;
  fs::path torch_folder;
  std::string torch_version;
  /// Empty for a CPU-only torch.
  std::string torch_cuda_version;
};

const Installation& installation();

}  // namespace kettle
