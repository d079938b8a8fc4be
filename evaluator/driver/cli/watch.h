#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.h"

namespace kettle {

/// Notices saves by polling the files' stamps. Unlike inotify, that works on the network disks of
/// GPU clusters, and does not care whether an editor saves by rename.
class FileWatch {
 public:
  /// Starts to watch those of `files` that it is not watching already.
  void add(const std::vector<fs::path>& files);

  /// Waits until a file differs from when it was added or last reported, and has stopped changing.
  /// False on Ctrl-C.
  bool wait_for_save();

 private:
  using Stamps = std::map<fs::path, std::string>;

  Stamps current_stamps() const;

  Stamps stamps_;
};

}  // namespace kettle
