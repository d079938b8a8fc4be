#include "driver/machine/torch_package.h"

#include <algorithm>

#include "driver/machine/installation.h"
#include "process/child.h"
#include "support/error.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double locating_seconds = 60;

fs::path site_packages(const fs::path& prefix) {
  return prefix / fmt::format("lib/python{}/site-packages", installation().python_version);
}

/// Whether Python would meet a torch before it came to the site-packages of `prefix`.
bool is_shadowed(const fs::path& prefix) {
  std::vector<fs::path> folders;
  if (const auto path = environment_variable("PYTHONPATH")) {
    for (const std::string_view entry : split(*path, ':')) folders.emplace_back(entry);
  }
  if (!fs::exists(prefix / "pyvenv.cfg")) {
    const std::string usual = environment_variable("HOME").value_or("") + "/.local";
    folders.push_back(site_packages(environment_variable("PYTHONUSERBASE").value_or(usual)));
  }
  return std::ranges::any_of(
      folders, [](const fs::path& folder) { return !file_stamp(folder / "torch").empty(); });
}

/// The right torch in the usual place, which spares each run the start of a Python.
std::optional<TorchPackage> find_expected() {
  const Installation& parts = installation();
  const fs::path prefix = parts.python.parent_path().parent_path();
  const fs::path folder = site_packages(prefix) / "torch";
  const std::string about = try_read_file(folder / "version.py").value_or("");
  const std::string& cuda = parts.torch_cuda_version;
  const auto has_line = [&](const std::string& line) {
    return about.find('\n' + line + '\n') != std::string::npos;
  };
  if (!has_line(fmt::format("__version__ = '{}'", parts.torch_version)) ||
      !has_line("cuda: Optional[str] = " + (cuda.empty() ? "None" : "'" + cuda + "'")) ||
      !fs::exists(parts.python) || is_shadowed(prefix)) {
    return std::nullopt;
  }
  return TorchPackage{folder, parts.torch_version, cuda, prefix, parts.python_version};
}

TorchPackage ask_python() {
  const Installation& parts = installation();
  const auto child = Child::spawn({.arguments = {parts.python, parts.torch_locator}});
  const ExitStatus ending = child->wait(Deadline(locating_seconds));
  if (ending.kind == ExitStatus::Kind::Interrupted) {
    throw UserError(ExitCode::Interrupted, "interrupted while starting");
  }
  const std::string answer = child->out().last_line();
  const std::vector<std::string_view> fields = split(answer, ';');
  if (!ending.succeeded() || fields.size() != 5) return {};
  return {.folder = fields[0],
          .version = std::string(fields[1]),
          .cuda_version = std::string(fields[4]),
          .python_prefix = fields[2],
          .python_version = std::string(fields[3])};
}

/// conda's versions, unlike pip's, do not tell a CUDA build from a CPU one.
std::string describe(const std::string& torch, const std::string& cuda, const std::string& python) {
  return fmt::format("torch {} ({}, Python {})", torch, cuda.empty() ? "CPU only" : "CUDA " + cuda,
                     python);
}

std::string command_line(const std::vector<std::string>& arguments) {
  return shell_line(arguments);
}

std::string rebuild_command() {
  const Installation& parts = installation();
  if (fs::exists(parts.rebuilder)) return command_line({parts.python, parts.rebuilder});
  return fmt::format(
      "{} && {}",
      command_line({"cmake", "-DPython_EXECUTABLE=" + parts.python.string(), install_prefix()}),
      command_line({"cmake", "--build", install_prefix()}));
}

}  // namespace

TorchPackage installed_torch() {
  static TorchPackage torch;
  static std::string stamp;
  // It may be replaced while `--watch` or a sweep is running.
  if (torch.version.empty() || stamp != file_stamp(torch.folder / "version.py")) {
    const std::optional<TorchPackage> expected = find_expected();
    torch = expected ? *expected : ask_python();
    stamp = file_stamp(torch.folder / "version.py");
  }
  return torch;
}

std::optional<std::string> torch_mismatch() {
  const Installation& parts = installation();
  const std::string python = parts.python;
  const std::string built_for =
      describe(parts.torch_version, parts.torch_cuda_version, parts.python_version);
  if (!find_program(python)) {
    return fmt::format(
        "Kettle was built for {}, but cannot find {}. Set KETTLE_PYTHON to a Python with torch",
        built_for, python);
  }
  const TorchPackage torch = installed_torch();
  if (torch.version.empty()) {
    const std::string release = fmt::format("torch=={}", split(parts.torch_version, '+').front());
    return fmt::format(
        "Kettle was built for {}, but {} has no torch. Set KETTLE_PYTHON to a Python that has, "
        "or run:\n  {}",
        built_for, python, command_line({python, "-m", "pip", "install", release}));
  }
  const std::string found = describe(torch.version, torch.cuda_version, torch.python_version);
  if (found == built_for) return std::nullopt;
  return fmt::format("Kettle was built for {}, but {} has {}. To build it for that one, run:\n  {}",
                     built_for, python, found, rebuild_command());
}

void require_matching_torch() {
  if (const auto mismatch = torch_mismatch()) throw UserError(ExitCode::Usage, "{}", *mismatch);
}

void add_libtorch(Environment& environment) {
  const TorchPackage torch = installed_torch();
  std::string folders = torch.folder / "lib";
  // conda moves the libraries out of the package.
  if (const fs::path shared = torch.python_prefix / "lib"; fs::exists(shared / "libc10.so")) {
    folders += ":" + shared.string();
  }
  std::string& path = environment["LD_LIBRARY_PATH"];
  path = path.empty() ? folders : folders + ":" + path;
}

}  // namespace kettle
