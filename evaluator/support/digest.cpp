#include "support/digest.h"

#include <cstdint>

#include <fmt/core.h>

#if __has_include(<xxhash.h>)
#include <xxhash.h>
#else
// apt itself needs libxxhash.so.0, so an offline machine has the library even without its header.
// NOLINTBEGIN(readability-identifier-naming)
struct XXH128_hash_t {
  std::uint64_t low64;
  std::uint64_t high64;
};
extern "C" XXH128_hash_t XXH3_128bits(const void* data, std::size_t length);
// NOLINTEND(readability-identifier-naming)
#endif

namespace kettle {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool is_digest(std::string_view text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

}  // namespace kettle
