#pragma once

#include <string>

#include "driver/remote/machines.h"
#include "result/observer.h"

namespace kettle {

/// Copies this very installation to the user's data folder there, and makes `--on` use it.
/// `python`, unless empty, is the one there that will run submissions. Returns the program's path
/// there. Throws `not-run` with the machine's own words.
std::string install_on(const Machine& machine, const std::string& python, Observer& observer);

}  // namespace kettle
