#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "driver/machine/torch_package.h"

namespace kettle {

/// A folder with the worker's two hosts, for one torch.
struct BuiltWorker {
  fs::path folder;

  fs::path native_host() const { return folder / "kettle-worker"; }
  fs::path python_module() const { return folder / "kettle_harness.so"; }
};

enum class HostKind : std::uint8_t { Native, Python };

using ShowStatus = std::function<void(const std::string&)>;

/// The worker that was built ahead if it is for this torch, and otherwise the cache's, which it
/// builds if need be. Kettles that need the same one share a build, and a killed one is taken up
/// where it stopped. Throws `not-run` if it cannot be built here.
BuiltWorker get_worker(const TorchPackage& torch, HostKind needed, const ShowStatus& show_status);

struct WorkerState {
  std::string state;
  /// What stands in the way of its build, if anything.
  std::string obstacle;
};

/// Builds nothing.
WorkerState describe_worker(const TorchPackage& torch);

}  // namespace kettle
