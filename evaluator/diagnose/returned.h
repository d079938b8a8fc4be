#pragma once

#include <optional>

#include "diagnose/problem.h"
#include "result/finding.h"

namespace kettle {

/// Why the board cannot compare this output's values at all: its type, device, shape or dtype.
std::optional<Finding> why_incomparable(const Output& output, const Problem& problem);

/// A warning if the dtype is not the output buffer's. A reference may compute in a wider one.
std::optional<Finding> unusual_dtype(const at::Tensor& received, const Problem& problem);

/// "float32", as Python has it after "torch.".
std::string dtype_name(at::ScalarType dtype);

}  // namespace kettle
