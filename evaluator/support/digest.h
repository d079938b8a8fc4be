#pragma once

#include <string>
#include <string_view>

namespace kettle {

/// XXH3-128 of `bytes`, as the 32 hex digits that `xxh128sum` prints.
std::string digest(std::string_view bytes);

bool is_digest(std::string_view text);

/// A digest of several parts that also depends on where each part ends.
class Fingerprint {
 public:
  Fingerprint& add(std::string_view part) {
    parts_ += digest(part);
    return *this;
  }

  std::string hex() const { return digest(parts_); }

 private:
  std::string parts_;
};

}  // namespace kettle
