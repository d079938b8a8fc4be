#pragma once

#include <string>
#include <string_view>

namespace kettle {

/// How the official message starts for a call that cannot be captured.
inline constexpr std::string_view capture_failure = "Failed to capture kernel in CUDA graph: ";

/// What the board's checker says of one output.
struct Verdict {
  /// The official message. Empty for a pass.
  std::string error;
  /// What some checkers say of a pass.
  std::string remark;

  static Verdict failure(const std::string& message) {
    return {message.empty() ? "failed with no message" : message};
  }

  bool passed() const { return error.empty(); }
  bool operator==(const Verdict&) const = default;
};

}  // namespace kettle
