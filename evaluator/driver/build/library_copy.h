#pragma once

#include "driver/build/source.h"
#include "support/fd.h"

namespace kettle {

/// Lets every worker load a `.so` submission as it was read, even if it is rebuilt meanwhile.
class LibraryCopy {
 public:
  explicit LibraryCopy(const Source& library);

  /// A library that finds other files by its own place has to be loaded from there. For that one,
  /// this throws a usage error once it has changed.
  fs::path path() const;

 private:
  const Source& library_;
  Fd copy_;
};

}  // namespace kettle
