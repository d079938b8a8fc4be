#pragma once

#include <string>
#include <vector>

#include <pybind11/pybind11.h>

namespace kettle {

/// Runs the worker inside this interpreter. `glue` is the module `kettle_host.glue`.
[[noreturn]] void run_python_host(const pybind11::object& glue,
                                  const std::vector<std::string>& arguments);

}  // namespace kettle
