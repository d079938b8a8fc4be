#pragma once

#include <string>

#include "cache/build_cache.h"

namespace kettle {

/// The journals of sweeps that name none, in the cache. None is evicted while one of these lives.
class JournalFolder {
 public:
  /// First evicts the journals used longest ago, but never that of `subject`, until the rest fit in
  /// `limit`. It removes no other file.
  JournalFolder(const fs::path& folder, const std::string& subject, BuildCache::Usage limit);

  const fs::path& journal() const { return journal_; }

 private:
  fs::path journal_;
  FileLock lock_;
};

/// For the files that go with a journal: Slurm's logs, and the source that its tasks read.
inline fs::path folder_beside(const fs::path& journal) {
  return journal.string() + ".logs";
}

}  // namespace kettle
