#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/worker_build/worker_build.h"

// The commands that build a worker. evaluator/worker/Worker.cmake prepares what they read, and
// builds the same one ahead in a checkout.

namespace kettle {

struct BuildTools {
  std::optional<fs::path> cxx;
  /// Only for a CUDA torch, and with the folder of its libcudart_static.a.
  std::optional<fs::path> nvcc;
  fs::path cuda_libraries;
  /// Empty where Python has none. The native host is then built alone.
  std::vector<fs::path> python_headers;

  /// What to install to build that host. Empty if nothing.
  std::string lack(HostKind kind) const;
};

BuildTools find_build_tools(const TorchPackage& torch);

struct BuildStep {
  /// All but `-o FILE`.
  std::vector<std::string> arguments;
  /// A name that changes with the arguments.
  std::string output;
  /// Roughly, for the progress bar.
  double seconds = 0;
};

struct Recipe {
  /// In the order to start them.
  std::vector<BuildStep> compiles;
  /// The native host's, and then any Python module's.
  std::vector<BuildStep> links;
};

/// Throws `not-run` if torch has come without its headers or libraries.
Recipe make_recipe(const TorchPackage& torch, const BuildTools& tools);

/// Makes the folder that the steps run in.
void lay_out_inputs(const fs::path& folder);

}  // namespace kettle
