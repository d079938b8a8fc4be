#pragma once

#include <map>
#include <set>
#include <string>

#include "support/files.h"

namespace kettle {

/// A part of the user's disk. Every path is absolute, and leads through no link.
struct Layout {
  fs::path working_folder;
  /// Each with the digest of its bytes.
  std::map<std::string, std::string> files;
  /// Each with where it leads in the end.
  std::map<std::string, std::string> links;
  std::set<std::string> folders;
};

/// Bytes, by their digest.
using Contents = std::map<std::string, std::string>;

/// The files that go to another machine, as they were when each was added.
class Parcel {
 public:
  static constexpr std::size_t max_files = 20'000;
  static constexpr std::size_t max_bytes = std::size_t{256} << 20;

  Parcel();

  /// Adds a file, or a folder without what it holds, and all that `path` goes through to reach it.
  /// Returns a file's bytes the first time, and otherwise null. Does nothing if there is no such
  /// path. Throws a usage error past the limits, and for a file that cannot be read.
  const std::string* add(const fs::path& path);

  bool has(const fs::path& path) const { return layout_.files.contains(path); }
  const Layout& layout() const { return layout_; }
  const Contents& contents() const { return contents_; }

 private:
  fs::path add_way_to(const fs::path& path);

  Layout layout_;
  Contents contents_;
  std::size_t bytes_ = 0;
};

}  // namespace kettle
