#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/finding_codes.h"
#include "support/lists.h"

namespace kettle {

enum class Severity : std::uint8_t { Error, Warning, Note };

constexpr const char* name_of(Severity severity) {
  switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Note: return "note";
  }
  return "";
}

/// Where a result is wrong. The tensor is seen as rows of its last dimension, and cut into cells.
struct MismatchMap {
  static constexpr char none_wrong = '.';
  static constexpr char some_wrong = '+';
  static constexpr char most_wrong = '#';

  /// One character for each cell. Empty where there is no map.
  std::vector<std::string> rows;
  std::int64_t cell_height = 0;
  std::int64_t cell_width = 0;
  /// The index of the one matrix that it shows, in a batch. Empty for the whole tensor.
  std::vector<std::int64_t> entry;

  bool operator==(const MismatchMap&) const = default;
};

/// Something that Kettle noticed beyond what the board says. It never alters a verdict or a time.
struct Finding {
  FindingCode code;
  Severity severity = Severity::Error;
  std::string message;
  std::string fix;
  /// The smallest case that shows it, with the very seed that was used, and the others that do.
  std::string case_line;
  std::vector<std::string> other_cases;
  /// Counting from 1. Zero if there is none.
  int line = 0;
  /// The header that the line is in. Empty for the submission's own file.
  std::string file;
  std::string replay;
  MismatchMap map;
  MismatchMap matrix_map;
  /// Which of several outputs it is about.
  std::optional<int> output;

  // What `replay` has to do, where the code and `case_line` do not say.
  bool needs_probes = false;
  std::vector<std::string> replay_cases;

  bool is_error() const { return severity == Severity::Error; }
  /// Whether the upload would be turned away for it, rather than run.
  bool is_refusal() const { return is_error() && code.kind().shown_by == ShownBy::Server; }
  bool operator==(const Finding&) const = default;
};

/// One code can have several causes, each with its own place or fix. A fix's numbers do not count,
/// since they differ from case to case.
bool have_same_cause(const Finding& one, const Finding& other);

/// For a call that `does` something, as in "reads a value on the host", while it is being captured.
Finding uncapturable(const std::string& does, int line, const std::string& case_line);

using Findings = std::vector<Finding>;

}  // namespace kettle
