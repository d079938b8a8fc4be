#pragma once

#include <string>

#include "support/files.h"

namespace kettle {

/// The file that `name` stands for. That is `name` itself, unless no such file exists and it has
/// the form FILE@REVISION: then that revision is taken from git into `scratch`, with the rest of
/// its tree if it may include headers. The repository is not changed. Throws a usage error.
fs::path resolve_revision(const std::string& name, const fs::path& scratch);

}  // namespace kettle
