#include "driver/machine/installation.h"

#include "support/folders.h"

namespace kettle {
namespace {

/// A virtual or conda environment, as against ~/.local, whose bin/ may hold any Python.
bool is_python_environment(const fs::path& prefix) {
  return fs::exists(prefix / "pyvenv.cfg") ||
         fs::exists(prefix / "lib/python" KETTLE_PYTHON_VERSION "/os.py");
}

fs::path find_python() {
  // No link is resolved, since that would lead out of a virtual environment.
  if (const auto chosen = environment_variable("KETTLE_PYTHON")) {
    return find_program(*chosen).value_or(*chosen);
  }
  // A wheel is built with an empty one, since it may be installed anywhere.
  if (fs::exists(KETTLE_BUILD_PYTHON)) return KETTLE_BUILD_PYTHON;

  const char* const name = "python" KETTLE_PYTHON_VERSION;
  if (is_python_environment(install_prefix())) {
    for (const char* beside : {name, "python3"}) {
      if (const auto found = find_program(install_prefix() / "bin" / beside)) return *found;
    }
  }
  return find_program(name).value_or(name);
}

}  // namespace

const Installation& installation() {
  static const Installation found = {
      .task_specs = install_prefix() / "share/kettle/task_specs",
      .starters = install_prefix() / "share/kettle/submissions",
      .example_task = install_prefix() / "share/kettle/example_task",
      .launcher_folder = install_prefix() / "share/kettle/launcher",
      // Not the prefix's own include/, where a submission would find headers that the board lacks.
      .include_folder = install_prefix() / "share/kettle/include",
      .native_host = install_prefix() / "libexec/kettle/kettle-worker",
      .python_host = install_prefix() / "libexec/kettle/python-host",
      .build_tracer = install_prefix() / "libexec/kettle/build-tracer.so",
      .torch_locator = install_prefix() / "libexec/kettle/locate_torch.py",
      .rebuilder = install_prefix() / "share/kettle/source/tools/setup/rebuild.py",
      .python = find_python(),
      .python_version = KETTLE_PYTHON_VERSION,
      .torch_version = KETTLE_TORCH_VERSION,
      .torch_cuda_version = KETTLE_TORCH_CUDA};
  return found;
}

}  // namespace kettle
