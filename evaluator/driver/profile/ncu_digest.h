#pragma once

#include <string_view>
#include <vector>

#include "result/profile.h"

namespace kettle {

/// The kernels that take most of the time, longest first, from what
/// `ncu --import REPORT --page raw --csv --print-units base` prints.
std::vector<KernelDigest> digest_ncu_table(std::string_view csv);

}  // namespace kettle
