#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "boards/board_gpu.h"
#include "boards/dialect.h"
#include "boards/phase.h"

namespace kettle {

enum class Purpose : std::uint8_t {
  /// One of the board's phases.
  Verdict,
  /// Probes on each case, for why it fails or what is wrong with it.
  Probe,
  /// What a score is judged against, and then the cases under many secret seeds.
  Measure,
  /// Each case under a stricter checker, and then `other_inputs`.
  TryOtherInputs,
  /// The test phase, and then whatever turns are asked for.
  TakeTurns,
  /// A trace of each case's calls, and the code that they ran, into `output_folder`.
  Trace,
  /// One call on the timed case, between the marks that Nsight Compute looks for.
  MarkOneCall,
  /// One call on each case, with no Triton kernel compiled or launched, to list those it needs.
  ListVariants,
  /// One call on each case, on tensors without data, to build its device code for `target`.
  DryRun,
};

/// Ways to save time. docs/quick-builds.md says why none changes a verdict.
struct Shortcuts {
  /// Whether `load_inline` builds share their objects, and so leave some for later edits.
  bool shares_objects = false;
  /// Whether to rebuild only what was edited, and to keep slow inputs and expected outputs.
  bool reuses_work = false;
  /// Whether inputs that the board draws slowly, and from no seed, may be drawn on the GPU.
  bool draws_on_gpu = false;
  /// The cache entry that lists the Triton kernels to compile ahead. Empty for none.
  std::string variants_key;

  bool operator==(const Shortcuts&) const = default;
};

struct SeedSearch {
  /// For each case. Unset for as many as the time allows.
  std::optional<std::int64_t> count;
  double seconds = 0;
  /// Decides which secret seeds are drawn.
  std::uint32_t start = 0;
  /// Tried first on each case.
  std::optional<std::int64_t> first;
  /// For each case, its part of the time.
  std::vector<double> weights;

  bool operator==(const SeedSearch&) const = default;
};

/// Case lines to be tried in order.
struct OtherInputs {
  std::vector<std::string> cases;
  /// None is begun after this.
  double seconds = 0;
  /// Otherwise one is skipped unless the task's own reference passes it.
  bool are_legal = false;

  bool operator==(const OtherInputs&) const = default;
};

/// All that a worker needs to run one phase, or one set of probes.
struct Job {
  Phase phase = Phase::Test;
  std::vector<std::string> cases;
  std::optional<std::int64_t> secret_seed;
  Dialect dialect;
  /// Names a built-in reference. If that is empty, the task's own files are in the folder.
  std::string reference;
  std::string task_folder;
  /// Empty for the first of `cases`.
  std::string warm_up_case;
  bool on_gpu = false;

  bool is_library = false;
  /// A shared library, or the name that a Python submission goes by in tracebacks.
  std::string file;
  /// A Python submission's text, so that a save during a run cannot change later phases.
  std::string source;

  /// The caller's, which a warm worker was started without.
  std::map<std::string, std::string> environment;
  std::string folder;

  Purpose purpose = Purpose::Verdict;
  /// `Measure` times no case if this is empty.
  std::string timed_case;
  SeedSearch seeds;
  OtherInputs other_inputs;
  std::string output_folder;

  Shortcuts shortcuts;
  /// The longest to time each case for. Unset to time as the board does.
  std::optional<double> budget_seconds;

  /// What a submission finds when it asks about the GPU, where there is none.
  BoardGpu target;
  /// Whether that only stands in for one of AMD's.
  bool is_for_amd = false;

  Arguments arguments_of(const std::string& line) const {
    return case_arguments(line, dialect.cases, secret_seed);
  }

  bool operator==(const Job&) const = default;
};

inline std::string trace_file_name(std::size_t case_index) {
  return std::to_string(case_index) + ".trace";
}

/// In the entry `Shortcuts::variants_key`, once the kernels have been listed.
inline constexpr const char* variants_file_name = "variants";

/// Asks a worker that takes turns for a few samples of the case that it holds. With no samples, it
/// frees that case and prepares this one, if any. It answers each with a `CaseEnded`, and says the
/// same once it is first ready.
struct Turn {
  std::string case_line;
  int samples = 0;
  /// Whose protocol to time by.
  Phase phase = Phase::Benchmark;
  bool checks_first = false;
  /// If it holds more GPU memory after its samples, it gives back all but the inputs.
  std::int64_t room_bytes = 0;

  bool operator==(const Turn&) const = default;
};

/// What a warm worker runs once while it waits, so that the first real case finds it all loaded.
struct WarmUp {
  /// Empty for a task with its own, which only a job may import.
  std::string reference;
  std::string case_line;
  /// How many workers the command expects to take.
  std::size_t workers = 1;

  bool operator==(const WarmUp&) const = default;
};

/// One line of text each. Paths and variables survive even if they are not UTF-8.
std::string encode(const Job& job);
std::string encode(const WarmUp& work);
std::string encode(const Turn& turn);
Turn decode_turn(const std::string& line);
Job decode_job(const std::string& line);
WarmUp decode_warm_up(const std::string& line);

}  // namespace kettle
