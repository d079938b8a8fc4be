#include "driver/remote/install.h"

#include "driver/machine/installation.h"
#include "driver/remote/base64.h"
#include "driver/remote/connection.h"
#include "driver/remote/machine_notes.h"
#include "process/interrupt.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/json.h"

namespace kettle {
namespace {

constexpr std::string_view success = "kettle-installed ";
constexpr double installer_ending_seconds = 2;

std::string installer_script(const std::string& python) {
  Json files = Json::array();  // Of ASCII and numbers, so it reads as Python too.
  for (const auto& [path, is_executable] : installation_files()) {
    files.push_back({path.string(), is_executable ? 0755 : 0644,
                     to_base64(read_file(install_prefix() / path))});
  }
  const std::string arguments = fmt::format("'{}', {}", to_base64(python), to_text(files));
  return fmt::format("{}\ninstall('{}-{}', {})\n", read_file(installation().remote_installer),
                     KETTLE_VERSION, digest(arguments).substr(0, 12), arguments);
}

/// Until the installer has ended, or Ctrl-C. Empty unless it succeeded.
std::string await_program(Connection& connection, const std::string& status, Observer& observer) {
  std::string program;
  while (connection.out().is_open() && !was_interrupted()) {
    observer.on_status(status);
    if (!connection.in().has_unsent()) connection.in().close();
    connection.pump();
    while (const auto line = connection.out().take_line()) {
      if (const std::size_t start = line->find(success); start != line->npos) {
        program = line->substr(start + success.size());
      } else {
        connection.add_noise(*line);
      }
    }
  }
  return program;
}

}  // namespace

std::string install_on(const Machine& machine, const std::string& python, Observer& observer) {
  const std::string script = installer_script(python);
  catch_interrupts();
  // Many images set that variable, and Python would then read the script a byte at a time.
  Connection connection(machine, {"env", "PYTHONUNBUFFERED=", "python3", "-"});
  connection.in().write(script);
  std::string program = await_program(
      connection, fmt::format("sending {} MiB to {}", script.size() >> 20, machine.name), observer);
  const ExitStatus ending = connection.finish(was_interrupted() ? 0 : installer_ending_seconds);
  stop_if_interrupted();
  if (!ending.succeeded() || program.empty()) {
    throw UserError(ExitCode::NotRun, "cannot install on {}: {}", machine.name,
                    connection.account_of(ending));
  }
  note_installed_program(machine, program);
  return program;
}

}  // namespace kettle
