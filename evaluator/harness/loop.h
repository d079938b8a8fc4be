#pragma once

#include <cstdint>
#include <functional>

#include "harness/check_method.h"
#include "result/record.h"
#include "spec/case.h"
#include "spec/job.h"

namespace kettle {

/// A board's task and a submission, as the loop drives them.
///
/// Each step frees memory when the official harness does. That order decides which addresses the
/// next tensors get and what an unwritten one holds, and so some verdicts.
class Subject {
 public:
  /// Who gets a clone of the inputs. The other gets the originals.
  enum class CloneFor : std::uint8_t { Submission, Checker };

  virtual ~Subject() = default;

  virtual void load_submission() = 0;
  virtual void generate(const Arguments& arguments) = 0;
  /// Of what was last generated.
  virtual std::int64_t bytes() const { return 0; }
  virtual void clone_inputs(CloneFor recipient) = 0;
  /// Calls the submission and keeps its output. This is the only step that is timed.
  virtual void call() = 0;
  virtual Verdict check(CheckMethod method) = 0;
  virtual void drop_submission_inputs() = 0;
  virtual void drop_output() = 0;
  virtual void drop_everything() = 0;
};

class Timer {
 public:
  virtual ~Timer() = default;

  virtual void synchronize() = 0;

  /// Queues a cache flush and, without waiting for it, the start of the measurement. The flush
  /// hides the submission's host time for as long as it lasts, as it does on the board.
  virtual void flush_and_start(std::int64_t flush_bytes) = 0;

  /// Ends the measurement, waits for the device and returns nanoseconds.
  virtual double stop() = 0;

  virtual double wall_seconds();
};

using RecordSink = std::function<void(const Record&)>;

/// Runs the job's phase as the board's eval script does, and reports each case as it ends.
void run_phase(const Job& job, Subject& subject, Timer& timer, const RecordSink& report);

}  // namespace kettle
