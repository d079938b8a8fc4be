#pragma once

#include <vector>

#include "support/files.h"

namespace kettle {

/// Where this Kettle's parts are, and the Python that it runs.
/// driver/machine/torch_package.h tells which torch that Python has now.
struct Installation {
  fs::path task_specs;
  fs::path starters;
  fs::path example_task;
  fs::path launcher_folder;
  fs::path include_folder;
  fs::path shell_scripts;
  fs::path python_host;
  fs::path build_tracer;
  fs::path torch_locator;
  fs::path remote_installer;

  // What driver/worker_build makes a worker from.
  fs::path worker_source;
  fs::path worker_parts;
  fs::path libraries;
  /// Only where the Python that Kettle was built with had none.
  fs::path python_headers;

  /// What holds only on the machine that built it: its Python's path, and a worker for that one's
  /// torch. A wheel has neither.
  fs::path local;
  /// A bare name if none was found.
  fs::path python;
};

const Installation& installation();

struct InstalledFile {
  /// Relative to `install_prefix()`. In a build folder it may be, or lie behind, a link.
  fs::path path;
  bool is_executable = false;
};

/// All that `bin/kettle` needs, in name order. A copy of their contents works under any prefix,
/// with KETTLE_PYTHON or the `python3` on PATH, and builds its own worker. Its machine needs the
/// same kind of processor, and glibc 2.28 if these came from tools/wheel. If not, it needs a C
/// library, a C++ library and a compiler that are no older than those that built them.
std::vector<InstalledFile> installation_files();

}  // namespace kettle
