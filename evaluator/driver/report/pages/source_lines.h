#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "driver/history/history.h"

namespace kettle {

/// The hash of each of a run's files, by its path from the submission's folder. The submission's
/// own name is empty, so that two runs' submissions are paired whatever they were called.
std::map<std::string, std::string> files_by_name(const History& history, const PastRun& run);

/// A kept file, or for a binary one a line that stands for it. Nothing if the history has lost it.
std::optional<std::string> text_with(const History& history, const std::string& hash);

using SourceLines = std::vector<std::string_view>;

/// Without their LF or CRLF.
SourceLines lines_of(std::string_view text);

/// Valid UTF-8, in which what cannot be shown still differs: "␛" for a control character, and
/// "\xff" for a stray byte. Not escaped.
std::string visible(std::string_view line);

struct CopiedLines {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Some lines of the base, or a new line.
using DeltaStep = std::variant<CopiedLines, std::string_view>;

/// The steps that make `lines` from `base`. They are few for a small edit, if not the fewest.
std::vector<DeltaStep> line_delta(const SourceLines& base, const SourceLines& lines);

}  // namespace kettle
