#include "driver/machine/torch_package.h"

#include <algorithm>

#include "boards/yaml.h"
#include "driver/machine/installation.h"
#include "process/child.h"
#include "support/error.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double locating_seconds = 60;

using Release = std::pair<std::int64_t, std::int64_t>;

/// .ci/run names the newest too.
constexpr Release oldest_tested = {2, 11};
constexpr Release newest_tested = {2, 16};

fs::path site_packages(const fs::path& prefix, const std::string& python_version) {
  return prefix / fmt::format("lib/python{}/site-packages", python_version);
}

/// Whether Python would meet a torch before it came to the site-packages of `prefix`.
bool is_shadowed(const fs::path& prefix, const std::string& python_version) {
  std::vector<fs::path> folders;
  if (const auto path = environment_variable("PYTHONPATH")) {
    for (const std::string_view entry : split(*path, ':')) folders.emplace_back(entry);
  }
  if (!fs::exists(prefix / "pyvenv.cfg")) {
    const std::string usual = environment_variable("HOME").value_or("") + "/.local";
    folders.push_back(
        site_packages(environment_variable("PYTHONUSERBASE").value_or(usual), python_version));
  }
  return std::ranges::any_of(
      folders, [](const fs::path& folder) { return !file_stamp(folder / "torch").empty(); });
}

/// What the line `name = 'text'` or `name: type = None` of torch's version.py gives.
std::optional<std::string> assigned(std::string_view source, std::string_view name) {
  for (const std::string_view line : split_lines(source)) {
    if (line.substr(0, line.find_first_of(" :")) != name) continue;
    if (line.ends_with("= None")) return "";
    if (const auto pieces = split(line, '\''); pieces.size() == 3) return std::string(pieces[1]);
  }
  return std::nullopt;
}

/// A torch in the usual place, which spares each run the start of a Python.
std::optional<TorchPackage> find_in_site_packages() {
  constexpr std::string_view stem = "python";
  const fs::path& python = installation().python;
  std::error_code ignored;
  const std::string program = fs::canonical(python, ignored).filename();
  if (!program.starts_with("python3.")) return std::nullopt;

  const std::string python_version = program.substr(stem.size());
  const fs::path prefix = python.parent_path().parent_path();
  const fs::path folder = site_packages(prefix, python_version) / "torch";
  const std::string about = try_read_file(folder / "version.py").value_or("");
  const auto version = assigned(about, "__version__");
  const auto cuda = assigned(about, "cuda");
  if (!version || !cuda || is_shadowed(prefix, python_version)) return std::nullopt;
  return TorchPackage{folder, *version, *cuda, prefix, python_version};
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

}  // namespace

std::optional<fs::path> TorchPackage::find(const fs::path& file) const {
  for (const fs::path& root : {folder, python_prefix}) {
    if (fs::exists(root / file)) return root / file;
  }
  return std::nullopt;
}

TorchPackage installed_torch() {
  static TorchPackage torch;
  static std::string stamp;
  // It may be replaced while `--watch` or a sweep is running.
  if (torch.version.empty() || stamp != file_stamp(torch.folder / "version.py")) {
    const std::optional<TorchPackage> usual = find_in_site_packages();
    torch = usual ? *usual : ask_python();
    stamp = file_stamp(torch.folder / "version.py");
  }
  return torch;
}

std::string find_missing_torch() {
  const Installation& parts = installation();
  const std::string python = parts.python;
  if (!find_program(python)) {
    return fmt::format("cannot find {}. Set KETTLE_PYTHON to a Python with torch", python);
  }
  if (!installed_torch().version.empty()) return {};
  const std::string boards = Yaml::load(parts.task_specs / "runners.yml").at("torch").text();
  const std::vector<std::string> command = {python, "-m", "pip", "install", "torch==" + boards,
                                            "numpy"};
  return fmt::format(
      "{} has no torch. Set KETTLE_PYTHON to a Python that has, or install the board's:\n  {}",
      python, shell_line(command));
}

TorchPackage require_torch() {
  if (TorchPackage torch = installed_torch(); !torch.version.empty()) return torch;
  const bool is_mistyped =
      environment_variable("KETTLE_PYTHON") && !find_program(installation().python);
  throw UserError(is_mistyped ? ExitCode::Usage : ExitCode::NotRun, "{}", find_missing_torch());
}

std::optional<std::string> warn_of_untested_torch(const std::string& version) {
  if (version.empty()) return std::nullopt;
  std::vector<std::string_view> numbers = split(version, '.');
  numbers.resize(2);
  const Release release = {parse_integer(numbers[0]).value_or(0),
                           parse_integer(numbers[1]).value_or(0)};
  if (oldest_tested <= release && release <= newest_tested) return std::nullopt;
  return fmt::format("torch {} is {} than those that Kettle is tested with, {}.{} to {}.{}",
                     version, release < oldest_tested ? "older" : "newer", oldest_tested.first,
                     oldest_tested.second, newest_tested.first, newest_tested.second);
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
