#include "runner/gpus.h"

#include <dlfcn.h>

#include <array>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "process/child.h"
#include "process/keeper.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpu, index, name, uuid, major, minor, memory_bytes, is_exclusive)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuSurvey, gpus, driver_cuda_version, problem)

namespace {

constexpr double driver_timeout_seconds = 60;

/// The few calls needed of libcuda, which is loaded at run time because it may not be there.
class Driver {
 public:
  Driver() : library_(dlopen("libcuda.so.1", RTLD_NOW)) {
    if (!library_) throw std::runtime_error("no NVIDIA driver is installed");
    call("cuInit", 0U);
  }

  GpuSurvey survey() const {
    GpuSurvey survey;
    call("cuDriverGetVersion", &survey.driver_cuda_version);
    int count = 0;
    call("cuDeviceGetCount", &count);
    for (int index = 0; index < count; ++index) survey.gpus.push_back(describe(index));
    if (count == 0) survey.problem = "no GPU is visible";
    return survey;
  }

 private:
  // From cuda.h.
  static constexpr int no_device_error = 100;
  static constexpr int compute_mode_attribute = 20;
  static constexpr int major_attribute = 75;
  static constexpr int minor_attribute = 76;

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
    if (!function) throw std::runtime_error(fmt::format("the NVIDIA driver has no {}", name));
    const int status = function(arguments...);
    if (status == no_device_error) throw std::runtime_error("no GPU is visible");
    if (status != 0) throw std::runtime_error(fmt::format("{} gave CUDA error {}", name, status));
  }

  Gpu describe(int index) const {
    int device = 0;
    call("cuDeviceGet", &device, index);
    std::array<char, 256> name = {};
    call("cuDeviceGetName", name.data(), static_cast<int>(name.size()) - 1, device);
    std::array<unsigned char, 16> uuid = {};
    call("cuDeviceGetUuid_v2", uuid.data(), device);
    int compute_mode = 0;
    call("cuDeviceGetAttribute", &compute_mode, compute_mode_attribute, device);

    Gpu gpu = {.index = index,
               .name = name.data(),
               .uuid = fmt::format("{:02x}", fmt::join(uuid, "")),
               .is_exclusive = compute_mode != 0};
    call("cuDeviceGetAttribute", &gpu.major, major_attribute, device);
    call("cuDeviceGetAttribute", &gpu.minor, minor_attribute, device);
    call("cuDeviceTotalMem_v2", &gpu.memory_bytes, device);
    return gpu;
  }

  void* library_;
};

/// In a child, since a process that has started CUDA should not fork workers.
GpuSurvey ask_driver() {
  const auto child = Child::fork([] {
    GpuSurvey survey;
    try {
      survey = Driver().survey();
    } catch (const std::runtime_error& error) {
      survey.problem = error.what();
    }
    return Channel(Fd(child_channel_fd)).send(nlohmann::json(survey).dump()) ? 0 : 1;
  });
  const auto answer = child->read_line(Deadline(driver_timeout_seconds));
  if (!answer) return {.problem = "the NVIDIA driver did not answer"};
  return nlohmann::json::parse(*answer).get<GpuSurvey>();
}

std::string circumstances() {
  const Environment environment = current_environment();
  Fingerprint fingerprint;
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "LD_LIBRARY_PATH"}) {
    fingerprint.add(environment.contains(name) ? "=" + environment.at(name) : "");
  }
  // Slurm and containers give out GPUs by cgroup.
  for (const char* file :
       {"/proc/sys/kernel/random/boot_id", "/proc/driver/nvidia/version", "/proc/self/cgroup"}) {
    fingerprint.add(try_read_file(file).value_or(""));
  }
  for (const fs::path& node : std::set<fs::path>(fs::directory_iterator("/dev"), {})) {
    if (node.native().starts_with("/dev/nvidia")) fingerprint.add(node.native());
  }
  return fingerprint.add(file_stamp("/proc/self/exe")).hex();
}

}  // namespace

std::string Gpu::visible_alone() const {
  const auto visible = environment_variable("CUDA_VISIBLE_DEVICES");
  return visible ? std::string(trim(split(*visible, ',').at(index))) : std::to_string(index);
}

GpuSurvey survey_gpus() {
  std::optional<GpuSurvey> survey;
  try {
    const fs::path kept = runtime_folder() / "gpus";
    const std::string text = try_read_file(kept).value_or("");
    if (const std::string key = circumstances(); text.starts_with(key)) {
      return nlohmann::json::parse(text.substr(key.size())).get<GpuSurvey>();
    }
    survey = ask_driver();
    if (!survey->gpus.empty()) replace_file(kept, circumstances() + nlohmann::json(*survey).dump());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): keeping it only saves time.
  }
  return survey ? *survey : ask_driver();
}

}  // namespace kettle
