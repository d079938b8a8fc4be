#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "support/error.h"

namespace kettle {

/// Each fuzzer defines this. A `UserError` from it is a clean refusal, and any other a fault.
void fuzz(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace kettle

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  kettle::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const kettle::UserError&) {
  return 0;
}
