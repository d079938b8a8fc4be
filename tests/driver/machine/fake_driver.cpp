// A libcuda.so.1 that lists two GPUs, an A100 and a B200 in exclusive mode. It runs nothing.

#include <cstddef>
#include <cstdio>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/) {
  return 0;
}

int cuDriverGetVersion(int* version) {
  *version = 12040;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 2;
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, size, "%s", device == 0 ? "NVIDIA A100-SXM4-80GB" : "NVIDIA B200");
  return 0;
}

int cuDeviceGetUuid_v2(unsigned char* uuid, int device) {
  std::memset(uuid, device + 1, 16);
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  constexpr int compute_mode_attribute = 20;
  constexpr int major_attribute = 75;
  constexpr int exclusive_process = 3;
  *value = 0;
  if (attribute == compute_mode_attribute && device == 1) *value = exclusive_process;
  if (attribute == major_attribute) *value = 8 + (2 * device);
  return 0;
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  *bytes = std::size_t{80} << 30;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
