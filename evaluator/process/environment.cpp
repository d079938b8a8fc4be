#include "process/environment.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

namespace kettle {
namespace {

// Whole families, since a list of exact names would fall behind each release of these libraries.
constexpr auto start_up_prefixes = std::to_array<std::string_view>(
    {"ATEN_",     "CUBLAS",  "CUDA",   "CUDNN_",  "DISABLE_", "GOMP_",   "KMP_",   "LD_",
     "LLVM_",     "MALLOC_", "MKL_",   "MLIR_",   "NCCL_",    "NVIDIA_", "NVPTX_", "OMP_",
     "OPENBLAS_", "PTXAS_",  "PYTHON", "PYTORCH", "TORCH",    "TRITON_"});

// Read at each build, and often set by submissions.
constexpr auto read_on_use =
    std::to_array<std::string_view>({"TORCH_CUDA_ARCH_LIST", "TORCH_EXTENSIONS_DIR"});

bool is_read_at_start_up(std::string_view name) {
  return std::ranges::any_of(start_up_prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); }) &&
         std::ranges::find(read_on_use, name) == read_on_use.end();
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char* const* entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos || equals == 0) continue;
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

void adopt_environment(const Environment& environment) {
  clearenv();
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
}

Environment start_up_variables(Environment environment) {
  std::erase_if(environment, [](const auto& entry) { return !is_read_at_start_up(entry.first); });
  return environment;
}

}  // namespace kettle
