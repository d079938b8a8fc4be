#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace kettle {

using Argument = std::variant<std::int64_t, std::string>;

/// What a case passes to the board's input generator.
using Arguments = std::map<std::string, Argument>;

/// Parses a case line such as `size: 1025; seed: 1`. Keys are letters, and values are letters or
/// whole numbers. A repeated key keeps its last value. Throws a bad-spec `UserError`.
Arguments parse_case(std::string_view line);

/// The seed that a case gets in the board's secret run.
std::int64_t mix_seed(std::int64_t case_seed, std::int64_t secret_seed);

/// Parses a case line and, given a secret seed, mixes it into the case's own.
Arguments case_arguments(std::string_view line, std::optional<std::int64_t> secret_seed);

/// The line that gives, with no secret seed, the inputs that `line` gives with this one and with
/// `step` added. Only the seed is rewritten.
std::string case_as_run(std::string_view line, std::optional<std::int64_t> secret_seed,
                        std::int64_t step = 0);

/// Adds `step` to the seed, if the case has one.
void advance_seed(Arguments& arguments, std::int64_t step);

}  // namespace kettle
