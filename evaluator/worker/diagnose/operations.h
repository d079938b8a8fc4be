#pragma once

#include <functional>
#include <map>

#include <c10/core/ScalarType.h>

#include "worker/tasks/task.h"

namespace kettle {

/// Floating-point operations, by the dtype of their operands. A multiply and an add are two.
using Operations = std::map<c10::ScalarType, double>;

/// Counts those of the matrix products, convolutions, attention and factorisations that `work` asks
/// of torch. Nothing else does enough of them to outlast its own loads.
Operations count_operations(const std::function<void()>& work);

/// Those of the reference on this case's inputs.
Operations count_references_operations(const Case& made);

}  // namespace kettle
