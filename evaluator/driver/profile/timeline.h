#pragma once

#include <string_view>
#include <vector>

#include "result/profile.h"

namespace kettle {

/// What one call does on the GPU, in order, from a Chrome trace of many calls that each follow the
/// board's flush. Where calls differ, it is the commonest sequence.
std::vector<KernelProfile> read_timeline(std::string_view trace);

/// One for each name, the longest first.
std::vector<KernelProfile> group_by_kernel(std::vector<KernelProfile> launches);

}  // namespace kettle
