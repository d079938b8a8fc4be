#pragma once

#include <string>
#include <vector>

#include "driver/remote/parcel.h"
#include "driver/remote/work.h"
#include "process/file_lock.h"

namespace kettle {

/// A folder in the cache that stands for the root of another machine's disk, for one call.
/// Calls that follow each other get the same one, and so find their builds again.
class Mirror {
 public:
  Mirror();

  const fs::path& root() const { return root_; }

  /// Keeps them for any later call.
  void receive(const Contents& contents) const;

  /// Makes it hold that and nothing else, and enters the working folder. Returns the digests that
  /// have still to be received, after which it must be called again.
  std::vector<std::string> lay_out(const Layout& layout) const;

  /// Where a path of the other machine's is. A relative one needs no change.
  fs::path inside(const fs::path& path) const;
  Work inside(Work work) const;

  /// False for a file of this machine's own, whose path would mean nothing on the other.
  bool holds(const fs::path& path) const;

  /// Removes what was received long ago.
  static void trim_received();

 private:
  void remove_all_but(const Layout& layout, const fs::path& folder) const;

  fs::path received_;
  fs::path root_;
  std::optional<FileLock> lock_;
};

}  // namespace kettle
