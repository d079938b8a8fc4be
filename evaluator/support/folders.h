#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/error.h"
#include "support/files.h"

namespace kettle {

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

/// The variable as a whole number, or `fallback` if unset. Any other value is a usage error.
std::int64_t environment_count(const char* name, std::int64_t fallback);

/// The folder above the running program's own, which holds bin/, include/, libexec/ and share/.
fs::path install_prefix();

/// Where builds are kept between runs. Not created.
fs::path cache_folder();

/// A folder inside that one, created if missing. Throws a usage error if it cannot be written.
fs::path usable_cache_folder(const char* name);

/// Where what cannot be made again is kept. Not created. Throws a usage error if there is no home.
fs::path data_folder();

/// The usage error for a folder that cannot hold `contents`, and that `variable` would move.
UserError unusable_folder(const fs::path& folder, const char* contents, const char* variable,
                          std::error_code cause);

/// Where sockets and other state of this boot live. Created if missing, and open only to the
/// user: throws `std::runtime_error` if anyone else could use it.
fs::path runtime_folder();

}  // namespace kettle
