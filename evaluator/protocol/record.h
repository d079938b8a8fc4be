#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "result/finding.h"
#include "result/measurements.h"
#include "result/verdict.h"
#include "support/error.h"
#include "support/file_digests.h"

namespace kettle {
namespace record {

/// The worker has done its imports and waits for a job.
struct Ready {
  bool operator==(const Ready&) const = default;
};

/// What the worker does next, so that a crash can be placed: "loading the submission".
/// Empty once the submission has loaded.
struct Activity {
  std::string text;
  bool operator==(const Activity&) const = default;
};

/// The next case begins. Cases run in the job's order.
struct CaseStarted {
  bool operator==(const CaseStarted&) const = default;
};

struct Progress {
  int samples = 0;
  bool operator==(const Progress&) const = default;
};

struct CaseEnded {
  Verdict verdict;
  std::vector<double> samples_ns;
  /// What had been added to the case's seed when a recheck failed.
  std::int64_t seed_step = 0;
  /// Of a timed case's inputs and output buffer.
  std::int64_t bytes = 0;
  /// On a test. `in_kernel` includes what its calls compiled.
  Spent spent;
  bool operator==(const CaseEnded&) const = default;
};

// Only probes send these.

struct Found {
  Finding finding;
  /// Of the case's inputs. Findings of one code are shown by their smallest case.
  std::int64_t bytes = 0;
  /// If set, the finding holds only if a fresh worker passes this case.
  std::string if_passes_alone;
  bool operator==(const Found&) const = default;
};

/// What it would mean if the submission crashed or hung before the next of these.
struct Suspect {
  std::optional<Finding> finding;
  bool operator==(const Suspect&) const = default;
};

struct Unchecked {
  std::string text;
  bool operator==(const Unchecked&) const = default;
};

struct Measured {
  TimeBreakdown breakdown;
  bool operator==(const Measured&) const = default;
};

/// The next case's trace has been written.
struct Traced {
  CaseCosts costs;
  bool operator==(const Traced&) const = default;
};

struct SeedsTried {
  SeedTally tally;
  bool operator==(const SeedsTried&) const = default;
};

struct DryRan {
  DryRunTally tally;
  bool operator==(const DryRan&) const = default;
};

// Any job can send these, at any point.

/// It now waits for a compiler, as in "compiling cuda.cu". Empty once it no longer does.
struct Compiling {
  std::string text;
  /// Whether the board would not do this work, which then does not count towards the timeout.
  bool is_extra = false;
  bool operator==(const Compiling&) const = default;
};

struct Notice {
  std::string text;
  bool operator==(const Notice&) const = default;
};

/// The user's files that the submission has imported, opened or compiled since the last of these.
struct FilesRead {
  FileDigests files;
  bool operator==(const FilesRead&) const = default;
};

// Any job can end with these.

/// The submission set a variable that a warm worker had already read.
struct NeedsColdStart {
  std::string variable;
  bool operator==(const NeedsColdStart&) const = default;
};

/// The last record. `code` is `Pass` if every case that was to run has ended, right or wrong.
struct Done {
  ExitCode code = ExitCode::Pass;
  std::string message;
  bool left_processes = false;
  /// Whether the exception came from the board's checker, over what the submission returned.
  bool checker_raised = false;
  /// See `Submission::cold_build_seconds`.
  double cold_build_seconds = 0;
  bool operator==(const Done&) const = default;
};

}  // namespace record

/// What a worker tells its supervisor, on a channel that nothing printed can reach.
using Record = std::variant<record::Ready, record::Activity, record::CaseStarted, record::Progress,
                            record::CaseEnded, record::Found, record::Suspect, record::Unchecked,
                            record::Measured, record::Traced, record::SeedsTried, record::DryRan,
                            record::Compiling, record::Notice, record::FilesRead,
                            record::NeedsColdStart, record::Done>;

/// One line of JSON.
std::string encode(const Record& record);

/// Nothing if `line` is not a whole, valid record.
std::optional<Record> decode_record(std::string_view line);

}  // namespace kettle
