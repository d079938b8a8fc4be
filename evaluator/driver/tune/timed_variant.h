#pragma once

#include <memory>
#include <span>
#include <vector>

#include "driver/machine/device_lock.h"
#include "driver/workers/native_engine.h"

namespace kettle {

/// A file that is timed against others, in one or more processes of its own. Each process holds one
/// case at a time.
class TimedVariant {
 public:
  struct Case {
    std::string line;
    /// Zero until its result has been checked.
    std::int64_t bytes = 0;
    bool is_checked = false;
    int samples_per_turn = 1;
    /// Each is the mean of that turn's samples.
    CaseTurns turns;
    std::vector<double> samples_ns;
  };

  /// Sets its workers starting.
  TimedVariant(Plan plan, std::size_t processes, Observer& observer);
  TimedVariant(const TimedVariant&) = delete;
  TimedVariant& operator=(const TimedVariant&) = delete;

  const Plan& plan() const { return plan_; }
  const Outcome& outcome() const { return failure_.outcome; }
  bool is_sound() const { return outcome().passed(); }
  /// As `TimingWorker` has it.
  const Failure& failure() const { return failure_; }
  std::size_t process_count() const { return workers_.size(); }
  const std::vector<Case>& cases() const { return cases_; }
  /// The user's files that its build and its processes have read, or looked for.
  const FileDigests& inputs() const { return inputs_; }

  /// Builds it, and sets its processes to load it. The first ever to start also tests it.
  void start(const DeviceLock& lock);
  void finish_tests(const DeviceLock& lock);

  /// Ends its processes, and sets the next generation's workers starting.
  void replace_processes();
  void end_processes_beyond(std::size_t count);

  /// Has that process make the case's inputs. The first to do so also checks the result, which
  /// takes several times the case's memory.
  void prepare(std::size_t case_index, std::size_t process);
  /// What a process holds between its turns on that case, once one has prepared it.
  double bytes_per_process(std::size_t case_index) const;
  /// Afterwards the process gives back what it has taken beyond its inputs, if it holds more than
  /// `room_bytes`.
  void take_turn(std::size_t case_index, std::size_t process, double room_bytes);
  /// Has every process free the case that it holds.
  void leave_case();
  void forget_turns();

  std::vector<CaseTurns> turns() const;
  /// Each case's typical time.
  std::vector<double> times_ns() const;

 private:
  std::optional<record::CaseEnded> take(std::size_t process, Turn turn);
  void take_in(const TimingWorker& worker);

  Plan plan_;
  std::size_t wanted_processes_;
  Observer& observer_;
  NativeEngine engine_;
  std::size_t generation_ = 0;
  std::vector<TimingWorker> workers_;
  Failure failure_;
  FileDigests inputs_;
  std::vector<Case> cases_;
};

/// Builds and tests them, as much of it at once as can be. Leaves `lock` held alone.
void get_ready(std::span<TimedVariant* const> variants, DeviceLock& lock, Observer& observer);

/// Gives each sound one fresh processes. Leaves `lock` held alone.
void start_next_generation(std::span<TimedVariant* const> variants, DeviceLock& lock);

}  // namespace kettle
