#pragma once

#include <string>

#include "driver/cli/options.h"
#include "driver/remote/work.h"

namespace kettle {

// Each is in its command's file, and gives what that command shows of this machine.
std::string examine_machine(const Request& request);
std::string stop_workers();

/// What the one of those that `kind` names gives here, or on the machine of `--on`. Throws a
/// `UserError` if that cannot be had.
std::string ask_machine(Work::Kind kind, const Options& options);

}  // namespace kettle
