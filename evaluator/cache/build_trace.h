#pragma once

#include <span>

#include "cache/manifest.h"
#include "support/temporary_folder.h"

namespace kettle {

/// Learns which files a build depends on, by watching every program in it.
class BuildTrace {
 public:
  /// `tracer` is the library built from cache/tracer/tracer.cpp. The build's own temporary files go
  /// in `build_folder`, so that a killed compiler litters nowhere else.
  BuildTrace(const fs::path& tracer, const fs::path& build_folder);

  /// What to run the build's programs in.
  Environment applied_to(Environment environment) const;

  /// Where the programs keep their temporary files, as their messages name it.
  std::string temporary_folder() const { return scratch_handle_.path(); }

  /// Once they have ended. `product` is what they made, or empty if they failed. The manifest has
  /// no `files` if they failed, if a file changed under them, or if they could not be watched.
  Manifest finish(const fs::path& product, bool only_links = false) const;

 private:
  fs::path build_folder_;
  TemporaryFolder scratch_;
  // Programs get these by number, since nvcc and LD_PRELOAD both break on a space in a path.
  Fd scratch_handle_;
  Fd tracer_;
};

}  // namespace kettle
