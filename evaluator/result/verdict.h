#pragma once

#include <string>

namespace kettle {

/// What the board's checker says of one output.
struct Verdict {
  /// The official message. Empty for a pass.
  std::string error;

  bool passed() const { return error.empty(); }
  bool operator==(const Verdict&) const = default;
};

}  // namespace kettle
