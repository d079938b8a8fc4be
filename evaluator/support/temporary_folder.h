#pragma once

#include "support/fd.h"
#include "support/files.h"

namespace kettle {

/// A fresh folder that only the user can open, removed with its contents on destruction.
/// If the process is killed first, `remove_abandoned` removes it later.
class TemporaryFolder {
 public:
  /// In TMPDIR. Throws a usage error if that cannot be used.
  TemporaryFolder();
  explicit TemporaryFolder(const fs::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

  /// Removes those in `parent` whose process has gone, and nothing else. Never throws.
  static void remove_abandoned(const fs::path& parent = standard_parent());

 private:
  static fs::path standard_parent();
  void create_in(const fs::path& parent);

  fs::path path_;
  /// A file beside `path_`, locked for as long as this lives.
  Fd claim_;
};

}  // namespace kettle
