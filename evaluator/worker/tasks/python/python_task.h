#pragma once

#include <memory>
#include <string>

#include <pybind11/pybind11.h>

#include "protocol/job.h"
#include "worker/tasks/task.h"

namespace kettle {

Output to_output(const pybind11::handle& object);

/// See `Submission::lazy_type`.
std::string lazy_type_in(const pybind11::handle& result);

/// `glue` is the module `kettle_host.glue`.
void start_device(const pybind11::object& glue, bool on_gpu);

/// The job's task, from the files in its folder. Call it with the GIL; the result takes that
/// itself.
std::unique_ptr<Task> make_python_task(const Job& job, const pybind11::object& glue);

}  // namespace kettle
