#include "driver/machine/installation.h"

#include <algorithm>

#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr const char* local_folder = "libexec/kettle/local";

/// "python3.12", if pip or CMake put the module under this prefix for that one.
std::string python_of_module(const fs::path& prefix) {
  std::error_code error;
  for (fs::directory_iterator entry(prefix / "lib", error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    // conda links python3.1 to python3.1X.
    if (!name.starts_with("python3.") || entry->is_symlink(error)) continue;
    for (const char* packages : {"site-packages", "dist-packages"}) {
      if (fs::exists(entry->path() / packages / "kettle/_program.py", error)) return name;
    }
  }
  return "python3";
}

fs::path find_python() {
  // No link is resolved, since that would lead out of a virtual environment.
  if (const auto chosen = environment_variable("KETTLE_PYTHON")) {
    return find_program(*chosen).value_or(*chosen);
  }
  const fs::path prefix = install_prefix();
  if (const auto built_with = try_read_file(prefix / local_folder / "python")) {
    if (const auto found = find_program(std::string(trim(*built_with)))) return *found;
  }

  // A virtual or conda environment, as against ~/.local, whose bin/ may hold any Python.
  const std::string name = python_of_module(prefix);
  if (fs::exists(prefix / "pyvenv.cfg") || fs::exists(prefix / "lib" / name / "os.py")) {
    for (const char* beside : {name.c_str(), "python3"}) {
      if (const auto found = find_program(prefix / "bin" / beside)) return *found;
    }
  }
  return find_program(name).value_or(find_program("python3").value_or(name));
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
      .shell_scripts = install_prefix() / "share/kettle/shells",
      .python_host = install_prefix() / "libexec/kettle/python-host",
      .build_tracer = install_prefix() / "libexec/kettle/build-tracer.so",
      .torch_locator = install_prefix() / "libexec/kettle/locate_torch.py",
      .remote_installer = install_prefix() / "libexec/kettle/installer.py",
      .worker_source = install_prefix() / "share/kettle/source",
      .worker_parts = install_prefix() / "libexec/kettle/worker-parts",
      .libraries = install_prefix() / "libexec/kettle/lib",
      .python_headers = install_prefix() / "share/kettle/python-headers",
      .local = install_prefix() / local_folder,
      .python = find_python()};
  return found;
}

std::vector<InstalledFile> installation_files() {
  const fs::path prefix = install_prefix();
  std::vector<InstalledFile> files = {{"bin/kettle", true}};
  for (const char* folder : {"libexec/kettle", "share/kettle"}) {
    fs::recursive_directory_iterator entry(prefix / folder,
                                           fs::directory_options::follow_directory_symlink);
    for (; entry != end(entry); ++entry) {
      const fs::path path = entry->path().lexically_relative(prefix);
      if (path == local_folder || path.filename() == "__pycache__") {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        const fs::perms runnable = entry->status().permissions() & fs::perms::owner_exec;
        files.push_back({path, runnable != fs::perms::none});
      }
    }
  }
  std::ranges::sort(files, {}, &InstalledFile::path);
  return files;
}

}  // namespace kettle
