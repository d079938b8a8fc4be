#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "boards/case.h"
#include "boards/phase.h"
#include "support/files.h"

// docs/task-specs.md explains each of these fields, as a key of a dialect's file.

namespace kettle {

/// How many samples one pass over a case may take.
struct Schedule {
  int max_samples = 0;
  /// Sampling stops once the samples add up to more than this.
  double budget_seconds = 0;
  /// How long a graph of repeated calls should run.
  double graph_seconds = 0;

  bool operator==(const Schedule&) const = default;
};

/// What ends sampling early, whatever the schedule.
struct StopRule {
  int min_samples = 0;
  double min_wall_seconds = 0;
  /// The standard error of the mean, over the mean.
  double relative_error = 0;
  std::optional<double> wall_seconds;

  bool operator==(const StopRule&) const = default;
};

/// What is checked besides a case's first, untimed call.
enum class Recheck : std::uint8_t { None, NewInputs, LastOutput, EveryOutput };

struct TimedProtocol {
  /// Run without rechecks. Its verdict is thrown away.
  Schedule warm_up;
  /// If above zero, the warm-up is instead bare calls for this long.
  double spin_seconds = 0;
  bool warms_up_every_case = false;
  Schedule timed;
  Recheck recheck = Recheck::None;
  /// Between one set of new inputs and the next.
  int seed_step = 0;
  /// The oldest scripts time only the last line, and report it in a form of their own.
  bool only_last_case = false;
  bool stop_at_failure = false;
  bool logs_case_at_end = false;
  int failure_exit_code = 0;

  bool operator==(const TimedProtocol&) const = default;
};

/// How the checker's inputs are kept from the submission.
struct Cloning {
  enum class Depth : std::uint8_t { None, BareTensor, Deep };

  Depth depth = Depth::None;
  /// Whether a timed case's untimed first call gets clones, as a test's does.
  bool in_first_check = false;
  /// What else is copied for the checker: "2" is an item of the input, and "0.weight" an attribute.
  std::vector<std::string> test_parts;
  std::vector<std::string> timed_parts;

  bool operator==(const Cloning&) const = default;
};

/// The inputs that one sample calls the submission on, one after another.
struct Batch {
  int max_inputs = 1;
  /// If above zero, there are only as many as fit in this, as fp32 (batch, n, n).
  std::int64_t matrices_bytes = 0;
  int first_seed_step = 0;
  int seed_step = 0;

  int size_for(const Arguments& arguments) const;

  bool operator==(const Batch&) const = default;
};

struct Flush {
  std::int64_t bytes = 0;
  /// In the task's `utils`. Empty where Kettle's own flush stands in for it.
  std::string function;
  /// Whether the sample's CUDA events are made only once the flush is queued.
  bool is_before_events = false;

  bool operator==(const Flush&) const = default;
};

/// The most memory that Kettle's own flush holds. It writes that again until it has done enough.
inline constexpr std::int64_t own_flush_bytes = 256 << 20;

/// How many new inputs a captured call is rechecked on, all before its first sample.
inline constexpr int rechecks_of_a_graph = 10;

/// What one of the boards' eval scripts does.
struct Dialect {
  enum class Checker : std::uint8_t { Pair, Text, Either, Any };
  enum class Clock : std::uint8_t { Events, Host, Graph };
  enum class Freed : std::uint8_t { AfterSample, BeforeSample, WhenReplaced };

  std::string name;
  std::string script_digest;
  /// Why Kettle's harness cannot stand in for the script. Empty if it can.
  std::string official_only;

  std::map<std::string, std::string> environment;
  /// Whether the submission runs in a `multiprocessing` pool's process, which can start no others.
  bool runs_in_pool = false;
  bool imports_submission_first = false;
  bool seeds_global_generators = false;
  CaseRules cases;
  Cloning clone;
  Checker checker = Checker::Pair;
  /// The names of exceptions that fail an untimed call, instead of ending the run.
  std::vector<std::string> caught_errors;

  Clock clock = Clock::Events;
  Flush flush;
  Batch batch;
  Freed outputs_freed = Freed::AfterSample;
  bool times_without_autograd = false;
  /// Between one timed pass and the next.
  double rest_seconds = 0;
  StopRule stop;
  TimedProtocol benchmark;
  TimedProtocol leaderboard;

  const TimedProtocol& protocol(Phase timed_phase) const {
    return timed_phase == Phase::Leaderboard ? leaderboard : benchmark;
  }

  bool operator==(const Dialect&) const = default;
};

Dialect load_dialect(const fs::path& file);

}  // namespace kettle
