#pragma once

#include <functional>
#include <string>

#include "driver/remote/work.h"

namespace kettle {

/// Gives the product of work that is about the machine itself: `doctor` and `stop`.
using MachineWork = std::function<std::string(const Work& work)>;

/// The far side of `--on`. Answers the calls that come on stdin, until that ends. Only greets a
/// caller of another version.
void serve(const std::string& callers_version, const MachineWork& machine_work);

}  // namespace kettle
