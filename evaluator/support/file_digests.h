#pragma once

#include <map>
#include <string>

#include "support/files.h"

namespace kettle {

/// Absolute paths, each with its `content_digest` at the time that it was read or looked for.
using FileDigests = std::map<std::string, std::string>;

/// Text that changes when the content at `path` does, whatever becomes of its times. Empty if
/// nothing is there. All folders have the same, and a file over 16 MiB has its `file_stamp`.
std::string content_digest(const fs::path& path);

/// Whether the path belongs to the system, a compiler or an installed Python package, which users
/// do not edit. Goes by its spelling alone.
bool is_system_path(std::string_view path);

}  // namespace kettle
