#include "driver/remote/machines.h"

#include <algorithm>

#include "boards/yaml.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr int machines_format = 1;

void require_known_keys(const Yaml& map, const std::vector<std::string>& known) {
  for (const auto& [key, value] : map.entries()) {
    if (std::ranges::count(known, key) > 0) continue;
    throw value.error(
        fmt::format("unknown key '{}'; did you mean '{}'?", key, nearest_name(key, known)));
  }
}

Machine read_machine(const std::string& name, const Yaml& entry) {
  require_known_keys(entry, {"command", "kettle"});
  const Yaml& command = entry.at("command");
  if (command.kind() != Yaml::Kind::List || command.items().empty())
    throw command.error("command must be a list of words, such as [ssh, me@gpu-box]");
  Machine machine = {.name = name, .command = entry.texts_at("command")};
  if (const Yaml* program = entry.find("kettle")) machine.program = program->text();
  return machine;
}

std::vector<Machine> read_machines(const fs::path& file) try {
  std::vector<Machine> machines;
  const Yaml document = Yaml::load(file);
  if (document.kind() == Yaml::Kind::Null) return machines;
  if (const Yaml* format = document.find("format")) require_format(*format, machines_format);
  require_known_keys(document, {"format", "machines"});
  if (const Yaml* listed = document.find("machines")) {
    for (const auto& [name, entry] : listed->entries())
      machines.push_back(read_machine(name, entry));
  }
  return machines;
} catch (const UserError& error) {  // It is no task's spec.
  throw UserError(ExitCode::Usage, "{}", error.what());
}

}  // namespace

fs::path machines_file() {
  if (const auto chosen = environment_variable("KETTLE_MACHINES")) return *chosen;
  const std::string home = environment_variable("HOME").value_or("");
  return fs::path(environment_variable("XDG_CONFIG_HOME").value_or(home + "/.config")) /
         "kettle/machines.yml";
}

Machine find_machine(const std::string& name) {
  if (std::error_code ignored; fs::exists(machines_file(), ignored)) {
    const std::vector<Machine> machines = read_machines(machines_file());
    if (const auto found = std::ranges::find(machines, name, &Machine::name);
        found != machines.end())
      return *found;
    // Going to ssh with it would reach some other machine, if any.
    for (const Machine& machine : machines) {
      if (lower_case(machine.name) != lower_case(name)) continue;
      throw UserError(ExitCode::Usage, "unknown machine '{}'; did you mean '{}'?", name,
                      machine.name);
    }
  }
  if (name.starts_with('-') || split_words(name) != std::vector<std::string_view>{name}) {
    throw UserError(ExitCode::Usage, "'{}' is neither an ssh destination nor a name in {}", name,
                    machines_file().string());
  }
  return {.name = name, .command = {"ssh", name}};
}

std::vector<std::string> machine_names() try {
  std::vector<std::string> names;
  for (const Machine& machine : read_machines(machines_file())) names.push_back(machine.name);
  return names;
} catch (const std::runtime_error&) {
  return {};
}

std::string identity_of(const Machine& machine) {
  Fingerprint identity;
  for (const std::string& word : machine.command) identity.add(word);
  return identity.add(machine.program).hex();
}

}  // namespace kettle
