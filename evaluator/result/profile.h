#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kettle {

/// A kernel, copy or memset of one call. With no GPU, a kernel that the build holds.
struct KernelProfile {
  std::string name;
  /// Medians over the traced calls. The gap is from the end of all earlier work in the call.
  std::optional<double> time_ns;
  std::optional<double> gap_ns;
  std::vector<std::int64_t> grid;
  std::vector<std::int64_t> block;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> shared_bytes;
  /// Each thread's local memory, which holds spills and arrays that are indexed at run time.
  /// Unset for a library's kernel.
  std::optional<std::int64_t> spill_bytes;
  std::string sass;
};

struct Profile {
  std::vector<KernelProfile> kernels;
  /// Where Nsight Compute's report is, if one was made.
  std::string ncu_report;
};

}  // namespace kettle
