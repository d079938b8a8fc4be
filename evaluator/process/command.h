#pragma once

#include <span>
#include <string>
#include <vector>

#include "process/environment.h"
#include "support/files.h"

namespace kettle {

struct Command {
  /// The first is the program's path; PATH is not searched.
  std::vector<std::string> arguments;
  Environment environment = current_environment();
  /// Empty for the caller's own.
  fs::path folder;
  /// Files to be its stdin, and its stdout. Empty for none.
  fs::path input;
  fs::path output;

  /// Becomes the program. If that fails, says why on stderr and exits with 127.
  [[noreturn]] void exec() const;

  /// Starts the program in a session of its own, to outlive this process. It gets `descriptor`
  /// as number 3, and `log` as its stdout and stderr.
  void start_detached(int descriptor, const fs::path& log) const;
};

/// Makes `descriptors[i]` number `i`, open across exec, and closes every other descriptor.
void keep_only_descriptors(std::span<const int> descriptors);

}  // namespace kettle
