#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace kettle {

/// The prerequisites of the first Makefile rule in `text`, as compilers and linkers write one.
std::vector<fs::path> prerequisites(std::string_view text);

/// Text that records the present state of `files`, for `unchanged_files` to test later.
std::string write_manifest(const std::vector<fs::path>& files);

/// The files in a manifest, if every one of them is as it was.
std::optional<std::vector<fs::path>> unchanged_files(std::string_view manifest);

}  // namespace kettle
