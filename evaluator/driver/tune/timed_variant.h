#pragma once

#include <memory>
#include <random>
#include <span>
#include <vector>

#include "driver/machine/device_lock.h"
#include "driver/workers/native_engine.h"

namespace kettle {

/// A file that is timed against others, in one or more processes of its own.
class TimedVariant {
 public:
  struct Case {
    std::string line;
    std::int64_t bytes = 0;
    int samples_per_turn = 1;
    /// Each is the mean of that turn's samples.
    Turns turns;
    std::vector<double> samples_ns;
  };

  /// Sets its workers starting.
  TimedVariant(Plan plan, std::size_t processes, Observer& observer);
  TimedVariant(const TimedVariant&) = delete;
  TimedVariant& operator=(const TimedVariant&) = delete;

  const Plan& plan() const { return plan_; }
  const Outcome& outcome() const { return outcome_; }
  bool is_sound() const { return outcome_.passed(); }
  std::size_t process_count() const { return process_count_; }
  const std::vector<Case>& cases() const { return cases_; }
  /// The user's files that its build and its processes have read, or looked for.
  const FileDigests& inputs() const { return inputs_; }

  /// Builds it, and sets its processes to load and test it.
  void start(const DeviceLock& lock);
  void finish_tests(const DeviceLock& lock);

  /// Checks the timed cases, and sizes their turns. Only one variant should do this at a time,
  /// since a reference takes several times a case's memory. Processes beyond two are ended if they
  /// would not fit in `memory_bytes`.
  void prepare(double memory_bytes);

  /// What one of its processes holds, once it is prepared.
  double bytes_per_process() const;

  /// Times each case in that process.
  void take_turn(std::size_t process);
  void forget_turns();

  /// The geomean over its cases.
  Turns turns() const;
  /// Its cases' typical times, combined as the board ranks them.
  double score_ns() const;

 private:
  std::optional<record::CaseEnded> take(TimingWorker& worker, const Turn& turn);
  void take_in(const TimingWorker& worker);

  Plan plan_;
  std::size_t process_count_;
  Observer& observer_;
  NativeEngine engine_;
  std::vector<TimingWorker> workers_;
  Outcome outcome_;
  FileDigests inputs_;
  std::vector<Case> cases_;
};

/// What all of a plan's waiting processes may hold. The rest is for the one that runs a reference.
double memory_for_processes(const Plan& plan);

/// Builds, tests and prepares them, as much of it at once as can be. Leaves `lock` held alone.
void get_ready(std::span<TimedVariant* const> variants, DeviceLock& lock, Observer& observer);

/// Gives each process of each sound variant a turn, in a random order.
void play_round(std::span<TimedVariant* const> variants, std::mt19937& random);

}  // namespace kettle
