#include "driver/machine/gpu_activity.h"

#include <algorithm>
#include <array>
#include <span>

#include "driver/machine/vendor_library.h"
#include "protocol/server_requests.h"
#include "support/text.h"

namespace kettle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuActivity, other_processes, throttled_by, problem)

namespace {

constexpr double nvml_timeout_seconds = 10;

// From nvml.h.
struct NvmlProcess {
  unsigned pid;
  unsigned long long used_memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};
constexpr auto throttle_reasons = std::to_array<std::pair<unsigned long long, const char*>>(
    {{0x04, "its power cap"}, {0x20 | 0x40, "heat"}, {0x08 | 0x80, "a hardware slowdown"}});

std::optional<std::string> name_of_process(const fs::path& folder) {
  const auto name = try_read_file(folder / "comm");
  return name ? std::optional(std::string(trim(*name))) : std::nullopt;
}

int count_workers() {
  int count = 0;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    count += name_of_process(*entry) == worker_process_name ? 1 : 0;
  }
  return count;
}

int count_others(const VendorLibrary& nvml, void* device) {
  const int workers_before = count_workers();
  std::array<NvmlProcess, 256> listed = {};
  auto count = static_cast<unsigned>(listed.size());
  nvml.call("nvmlDeviceGetComputeRunningProcesses_v3", device, &count, listed.data());
  int named_otherwise = 0;
  for (const NvmlProcess& process : std::span(listed).first(count)) {
    const auto name = name_of_process(fmt::format("/proc/{}", process.pid));
    named_otherwise += name && name != worker_process_name ? 1 : 0;
  }
  // In a container NVML may give the host's process ids, and then only the count tells.
  return std::max(named_otherwise,
                  static_cast<int>(count) - std::max(workers_before, count_workers()));
}

GpuActivity ask_nvml(const Gpu& gpu) {
  const VendorLibrary nvml("libnvidia-ml.so.1");
  nvml.call("nvmlInit_v2");
  const std::string& hex = gpu.uuid;
  const std::string uuid = fmt::format("GPU-{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4),
                                       hex.substr(12, 4), hex.substr(16, 4), hex.substr(20));
  void* device = nullptr;
  nvml.call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device);

  GpuActivity activity = {.other_processes = count_others(nvml, device)};
  unsigned long long reasons = 0;
  nvml.call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons);
  for (const auto& [bits, name] : throttle_reasons) {
    if ((reasons & bits) != 0) activity.throttled_by.emplace_back(name);
  }
  return activity;
}

}  // namespace

GpuActivity look_at(const Gpu& gpu) {
  return ask_in_child<GpuActivity>(nvml_timeout_seconds, [&] { return ask_nvml(gpu); });
}

}  // namespace kettle
