#pragma once

#include "driver/plan/request.h"
#include "result/observer.h"

namespace kettle {

struct Packed {
  Result result;
  /// The one Python file. Empty unless the result is a pass, or `not-run` since nothing here could
  /// build it.
  std::string text;
  /// The request for `kettle check` on that text. Set for a pass.
  std::optional<Request> verification;
};

/// Packs the request's native file, to be saved as `output`, unless it does not build or the upload
/// would be refused.
Packed pack(const Request& request, const fs::path& output, Observer& observer);

}  // namespace kettle
