#pragma once

#include <string_view>

#include <ATen/core/Generator.h>

#include "worker/tasks/built_in/reference.h"

// Inputs must equal the board's bit for bit. So each generator draws the same amounts, in the same
// order and dtypes, and keeps each rounding step apart.

namespace kettle {

Reference conv2d_reference();
Reference grayscale_reference();
Reference histogram_reference();
Reference matmul_reference();
Reference prefixsum_reference();
Reference sort_reference();
Reference vectoradd_reference();
Reference vectorsum_reference();

/// The one that a spec's `reference` names. Throws a bad-spec `UserError` if there is none.
const Reference& find_reference(std::string_view reference);

/// A generator seeded with the case's seed plus `offset`, modulo 2^64.
at::Generator seeded_generator(const Values& values, at::Device device, std::int64_t offset = 0);

inline Tolerance default_tolerance(const Inputs& /*inputs*/) {
  return {};
}

}  // namespace kettle
