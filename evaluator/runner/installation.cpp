#include "runner/installation.h"

#include "support/folders.h"

namespace kettle {

const Installation& installation() {
  static const Installation found = {
      .task_specs = install_prefix() / "share/kettle/task_specs",
      .starters = install_prefix() / "share/kettle/submissions",
      .launcher_folder = install_prefix() / "share/kettle/launcher",
      .include_folder = install_prefix() / "include",
      .native_host = install_prefix() / "libexec/kettle/kettle-worker",
      .python_host = install_prefix() / "libexec/kettle/python-host",
      .python = KETTLE_PYTHON,
      .torch_folder = KETTLE_TORCH_FOLDER,
      .torch_version = KETTLE_TORCH_VERSION,
      .torch_cuda_version = KETTLE_TORCH_CUDA};
  return found;
}

}  // namespace kettle
