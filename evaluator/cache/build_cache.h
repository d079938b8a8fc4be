#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "process/file_lock.h"
#include "support/files.h"

namespace kettle {

/// A folder of builds, one folder each, which `load_inline` builds share.
///
/// An entry is read, written or removed only under its `.lock`, whose time says when it was last
/// used. A killed build leaves an entry that its next user finds unfinished. Whatever else is in
/// the folder is not Kettle's, and is neither counted nor removed.
class BuildCache {
 public:
  struct Entry {
    fs::path folder;
    FileLock lock;

    /// Removes all but the lock.
    void clear() const;
  };

  struct Usage {
    std::size_t entries = 0;
    std::uintmax_t bytes = 0;
  };

  BuildCache(fs::path folder, Usage limit) : folder_(std::move(folder)), limit_(limit) {}

  /// The user's own, bounded by KETTLE_CACHE_MIB.
  static BuildCache standard();
  /// The same for slow inputs and expected outputs, bounded by KETTLE_INPUTS_MIB.
  static BuildCache of_inputs();

  const fs::path& folder() const { return folder_; }
  Usage limit() const { return limit_; }
  Usage usage() const;

  /// Creates the entry if it is missing, and waits for its lock. `key` is a digest. Throws a usage
  /// error if the cache cannot be written.
  Entry open(const std::string& key) const;

  /// For an entry that is used without its lock, because it never changes.
  void mark_used(const std::string& key) const;

  /// Removes the entries that were used longest ago until the rest fit. Skips any in use.
  void trim() const;

 private:
  fs::path folder_;
  Usage limit_;
};

}  // namespace kettle
