#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace kettle {

/// Another machine, and how to start a program there.
struct Machine {
  /// As `--on` gives it.
  std::string name;
  /// Runs there whatever is appended to it.
  std::vector<std::string> command;
  /// Kettle's program there.
  std::string program = "kettle";
};

/// KETTLE_MACHINES, or the file in the user's configuration. It need not exist.
fs::path machines_file();

/// From that file, or else an ssh destination. Throws a usage error for a file that is wrong.
Machine find_machine(const std::string& name);

/// Those in that file. None if it is missing or wrong.
std::vector<std::string> machine_names();

/// A digest of all that decides where its programs run.
std::string identity_of(const Machine& machine);

}  // namespace kettle
