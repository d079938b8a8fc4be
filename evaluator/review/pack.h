#pragma once

#include "result/observer.h"
#include "runner/request.h"

namespace kettle {

/// Writes the request's native file to `output` as one Python file, unless the upload would be
/// refused. Whatever goes wrong, the result says so.
///
/// A file at `output` that was not packed is kept beside it, as a backup.
Result pack(const Request& request, const fs::path& output, Observer& observer);

/// The request for `kettle check` on what `pack` wrote. Unset if nothing here could even build it.
std::optional<Request> verification_of(const Request& request, const fs::path& output);

}  // namespace kettle
