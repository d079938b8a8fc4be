#pragma once

#include <string>

#include "support/files.h"

namespace kettle {

/// Where this Kettle's parts are, the Python that it runs, and what it was built for.
/// driver/machine/torch_package.h tells which torch that Python has now.
struct Installation {
  fs::path task_specs;
  fs::path starters;
  fs::path example_task;
  fs::path launcher_folder;
  fs::path include_folder;
  fs::path native_host;
  fs::path python_host;
  fs::path build_tracer;
  fs::path torch_locator;
  /// Missing in a build folder.
  fs::path rebuilder;
  /// A bare name if none was found.
  fs::path python;
  /// Such as "3.12".
  std::string python_version;
  std::string torch_version;
  /// Empty for a CPU-only torch.
  std::string torch_cuda_version;
};

const Installation& installation();

}  // namespace kettle
