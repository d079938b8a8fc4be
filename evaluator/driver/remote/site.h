#pragma once

#include <list>
#include <optional>

#include "driver/remote/remote_kettle.h"
#include "driver/tune/sweep.h"

namespace kettle {

/// Where a command's work is done: here, or on the machines that `--on` names. Either way the
/// answer has the user's own paths, and says whatever went wrong.
class Site {
 public:
  /// Throws a usage error for a name or a machines file that is wrong. Connects to nothing yet.
  explicit Site(const std::vector<std::string>& machines);

  /// On the first machine.
  Answer run(const Work& work, Observer& observer);

  /// On all of them.
  Swept sweep(const Request& request, const SweepOptions& options, Observer& observer);

 private:
  std::shared_ptr<const Parcel> gather(const Request& request) const;
  bool learn_what_was_lacking(const Parcel& parcel, Result& result, Observer& observer);

  std::list<RemoteKettle> machines_;
  /// Those of the last work that named any: a packed file is checked beside its source's files.
  std::vector<fs::path> submissions_;
  std::set<fs::path> also_opened_;
};

}  // namespace kettle
