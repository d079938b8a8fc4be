#pragma once

namespace kettle {

/// Turns Ctrl-C, SIGTERM and SIGHUP into a flag, so that a run can end its workers and save what
/// it has. Also ignores SIGPIPE, so that a closed pipe cannot lose a result file.
void catch_interrupts();

bool was_interrupted();

/// Throws a `UserError` if it was.
void stop_if_interrupted();

/// While one lives, `was_interrupted` is false, so that clean-up can run programs to their end.
class InterruptsDeferred {
 public:
  InterruptsDeferred();
  InterruptsDeferred(const InterruptsDeferred&) = delete;
  InterruptsDeferred& operator=(const InterruptsDeferred&) = delete;
  ~InterruptsDeferred();
};

/// Undoes every handler and mask: a child would otherwise inherit the ignored signals.
void reset_signals();

}  // namespace kettle
