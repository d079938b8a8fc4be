#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "result/result.h"

namespace kettle {

/// Adds one line of an eval script's output as the server reads it: split at the first colon and
/// trimmed, with a later value replacing an earlier one.
void add_flat_line(FlatResult& flat, std::string_view line);

std::optional<std::string> find_value(const FlatResult& flat, std::string_view key);

/// The cases in `flat` that have ended.
std::vector<CaseResult> cases_in(const FlatResult& flat);

/// What the eval script would have written for `phase`.
/// `case_count` is how many it was given; `open_case` is one that it logged and never finished.
FlatResult flatten(const PhaseResult& phase, std::size_t case_count,
                   const std::optional<std::string>& open_case);

/// The same for a ranked phase of the oldest scripts. See `TimedProtocol::only_last_case`.
FlatResult flatten_last_case(const PhaseResult& phase);

}  // namespace kettle
