#pragma once

#include <string>
#include <vector>

namespace kettle {

/// Something that Kettle noticed beyond what the board says. It never alters a verdict.
struct Finding {
  std::string code;
  /// "error", "warning" or "note".
  std::string severity;
  std::string message;
  std::string fix;

  bool operator==(const Finding&) const = default;
};

/// What the board's checker says of one output.
struct Verdict {
  /// The official message. Empty for a pass.
  std::string error;
  std::vector<Finding> findings;

  bool passed() const { return error.empty(); }
  bool operator==(const Verdict&) const = default;
};

}  // namespace kettle
