#pragma once

#include "worker/tasks/built_in/reference.h"
#include "worker/tasks/task.h"

namespace kettle {

std::unique_ptr<Task> make_built_in_task(const Reference& reference,
                                         std::unique_ptr<Submission> submission, at::Device device);

}  // namespace kettle
