#pragma once

#include <optional>
#include <string_view>

#include "result/finding.h"
#include "support/files.h"

namespace kettle {

/// gpu-mode/kernelguard's program: KETTLE_KERNELGUARD if that is set, else beside `python`, else
/// on PATH.
std::optional<fs::path> find_kernel_guard(const fs::path& python);

/// What KernelGuard holds against this source. Throws `std::runtime_error` if it gives no answer.
Findings run_kernel_guard(const fs::path& program, std::string_view source);

}  // namespace kettle
