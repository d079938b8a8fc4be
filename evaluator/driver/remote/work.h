#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/profile/profile.h"
#include "driver/tune/compare.h"
#include "driver/tune/sweep_step.h"

namespace kettle {

/// The part of a command that needs the GPU. It writes no file of the user's, and prints nothing.
struct Work {
  enum class Kind : std::uint8_t { Evaluate, Check, Compare, Sweep, Profile, Pack, Doctor, Stop };

  Kind kind = Kind::Evaluate;
  Request request;

  // Each kind reads only its own.
  std::vector<std::string> files;
  CompareOptions compare;
  SweepStep step;
  ProfileOptions profile;
  fs::path packed_name;
};

struct Answer {
  Result result;
  /// The packed file, Nsight Compute's report, or what `doctor` or `stop` has to say.
  std::string product;
  /// The request for `kettle check` on the packed file.
  std::optional<Request> verification;
};

/// Does a submission's work on this machine. Whatever goes wrong, the result says so.
Answer do_here(const Work& work, Observer& observer);

/// A result with only the names of the command and the file.
Result empty_result(const Work& work);

}  // namespace kettle
