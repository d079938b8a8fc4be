#pragma once

#include <cstdint>

#include "worker/diagnose/guarded_call.h"

namespace kettle {

/// For each output, the elements that hold the buffer's fill after every call.
class Gaps {
 public:
  explicit Gaps(const GuardedCall& zero_filled);

  void narrow_to(const GuardedCall& poisoned, std::uint8_t poison);

  /// Flat masks. Empty if there are no gaps.
  Outputs found() const;

 private:
  const GuardedCall& first_;
  Outputs masks_;
};

}  // namespace kettle
