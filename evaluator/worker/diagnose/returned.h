#pragma once

#include <optional>

#include "result/finding.h"
#include "worker/diagnose/guarded_call.h"

namespace kettle {

/// What is wrong with a result besides its values: its type, or its outputs' number, order, shapes,
/// devices or dtypes.
std::optional<Finding> find_wrong_form(const GuardedCall& call, const ProbeInput& input);

/// A warning if the dtype is not the output buffer's. A reference may compute in a wider one.
std::optional<Finding> unusual_dtype(const GuardedCall& call, const ProbeInput& input);

}  // namespace kettle
