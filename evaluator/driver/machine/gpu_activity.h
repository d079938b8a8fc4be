#pragma once

#include <string>
#include <vector>

#include "driver/machine/gpus.h"

namespace kettle {

/// What else is going on with a GPU right now.
struct GpuActivity {
  /// Those that compute on it and are not Kettle's.
  int other_processes = 0;
  /// Why its clocks are held down: "heat", for one.
  std::vector<std::string> throttled_by;
  /// Why none of this is known, if it is not.
  std::string problem;
};

/// Asks NVML, and changes nothing.
GpuActivity look_at(const Gpu& gpu);

}  // namespace kettle
