#pragma once

#include <optional>

#include "result/finding.h"
#include "worker/diagnose/probe_input.h"

namespace kettle {

Finding not_a_tensor(const NotATensor& output, const ProbeInput& input);

/// Why the board cannot compare their values at all: the result's device, shape or dtype.
std::optional<Finding> why_incomparable(const ComparedOutput& compared, const ProbeInput& input);

/// A warning if the dtype is not the output buffer's. A reference may compute in a wider one.
std::optional<Finding> unusual_dtype(const at::Tensor& received, const ProbeInput& input);

}  // namespace kettle
