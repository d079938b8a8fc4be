#pragma once

#include <memory>

#include <pybind11/pybind11.h>

#include "harness/own_task.h"
#include "spec/job.h"

namespace kettle {

/// The job's task, from the files in its folder. Call it with the GIL; the result takes that
/// itself.
std::unique_ptr<OwnTask> make_python_task(const Job& job, const pybind11::object& glue);

}  // namespace kettle
