#include "driver/machine/system.h"

#include <sys/utsname.h>

#include <fstream>

#include "driver/machine/torch_package.h"
#include "support/text.h"

namespace kettle {

std::string cpu_model() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

System describe_system(const GpuSurvey& survey, const Gpu* gpu) {
  utsname kernel = {};
  uname(&kernel);
  return {.gpu = gpu ? gpu->name : "",
          .device_count = static_cast<int>(survey.gpus.size()),
          .cpu = cpu_model(),
          .runtime = gpu ? "CUDA" : "",
          .platform = fmt::format("{}-{}-{}", kernel.sysname, kernel.release, kernel.machine),
          .torch = installed_torch().version,
          .hostname = kernel.nodename};
}

}  // namespace kettle
