#pragma once

#include <string>

#include "support/error.h"

namespace kettle {

/// How a phase, or a whole evaluation, came out.
struct Outcome {
  ExitCode code = ExitCode::Pass;
  /// The cause, where the cases' own messages do not give it.
  std::string message;

  bool passed() const { return code == ExitCode::Pass; }
  bool reached_verdict() const { return passed() || code == ExitCode::WrongResult; }

  /// "pass", "fail", "timeout", "not-run", "refused", "risky" or "error".
  const char* verdict() const;
};

}  // namespace kettle
