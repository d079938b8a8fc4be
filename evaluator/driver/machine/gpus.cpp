#include "driver/machine/gpus.h"

#include <array>
#include <set>

#include <fmt/ranges.h>

#include "driver/machine/vendor_library.h"
#include "support/digest.h"
#include "support/fields.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {

KETTLE_FIELDS(Gpu, index, name, uuid, major, minor, memory_bytes, is_exclusive)
KETTLE_FIELDS(GpuSurvey, gpus, driver_cuda_version, problem)

namespace {

constexpr double driver_timeout_seconds = 60;

class Driver : VendorLibrary {
 public:
  Driver() : VendorLibrary("libcuda.so.1") {
    const int status = try_call("cuInit", 0U);
    if (status == no_device_error) throw std::runtime_error("no GPU is visible");
    if (status != 0) throw std::runtime_error(fmt::format("cuInit gave CUDA error {}", status));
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
};

GpuSurvey ask_driver() {
  return ask_in_child<GpuSurvey>(driver_timeout_seconds, [] { return Driver().survey(); });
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
