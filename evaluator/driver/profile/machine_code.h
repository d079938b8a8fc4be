#pragma once

#include <optional>
#include <vector>

#include "result/profile.h"
#include "support/files.h"

namespace kettle {

/// The Toolkit's, or else the one that comes with Triton.
std::optional<fs::path> find_cuobjdump();

/// The kernels in a library or cubin, with their resources and, if asked for, their machine code.
std::vector<KernelProfile> read_machine_code(const fs::path& cuobjdump, const fs::path& binary,
                                             bool with_sass);

}  // namespace kettle
