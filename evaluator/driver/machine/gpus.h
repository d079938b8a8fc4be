#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kettle {

struct Gpu {
  /// Among the visible ones, as in `cuda:N`.
  int index = 0;
  std::string name;
  std::string uuid;
  int major = 0;
  int minor = 0;
  std::uint64_t memory_bytes = 0;
  /// Whether its compute mode lets only one process use it at a time.
  bool is_exclusive = false;

  /// The CUDA_VISIBLE_DEVICES that shows a process this GPU alone.
  std::string visible_alone() const;
};

struct GpuSurvey {
  std::vector<Gpu> gpus;
  /// The newest CUDA that the driver runs, as 1000 * major + 10 * minor.
  int driver_cuda_version = 0;
  /// Why there are no GPUs, if there are none.
  std::string problem;
};

/// Asks the driver. That can take a second, so the answer is kept until the machine, the driver or
/// what this process may see of them changes.
GpuSurvey survey_gpus();

}  // namespace kettle
