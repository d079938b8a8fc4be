#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kettle {

using Argument = std::variant<std::int64_t, std::string, bool, std::vector<std::int64_t>, double>;

/// What a case passes to the board's input generator.
using Arguments = std::map<std::string, Argument>;

/// How a dialect reads its cases. The defaults are those of the built-in boards.
struct CaseRules {
  /// What names and words are made of: letters, then also underscores, then also digits.
  enum class Words : std::uint8_t { Letters, Underscored, Identifiers };

  Words words = Words::Letters;
  /// Whether exactly `true` and `false` become bools.
  bool booleans = false;
  /// Whether `[1, 2]` and `(1, 2)` become tuples.
  bool tuples = false;
  bool mixes_secret_seed = true;
  /// Whether fractions become floats, `true` and `false` bools in any case, and all else a string.
  bool typed = false;

  bool operator==(const CaseRules&) const = default;
};

/// Parses a case line such as `size: 1025; seed: 1`. A repeated name keeps its last value. Throws a
/// bad-spec `UserError`.
Arguments parse_case(std::string_view line, const CaseRules& rules = {});

std::optional<std::int64_t> find_integer(const Arguments& arguments, const std::string& name);

/// The product of a case's numbers, which is all that is known of its size before it is made.
double rough_size(std::string_view line, const CaseRules& rules);

/// The seed that a case gets in the board's secret run.
std::int64_t mix_seed(std::int64_t case_seed, std::int64_t secret_seed);

/// Parses a case line and, given a secret seed, mixes it into the case's own if the rules do.
Arguments case_arguments(std::string_view line, const CaseRules& rules,
                         std::optional<std::int64_t> secret_seed);

/// The line that gives, with no secret seed, the inputs that `line` gives with this one and with
/// `step` added. Only the seed is rewritten.
std::string case_as_run(std::string_view line, const CaseRules& rules,
                        std::optional<std::int64_t> secret_seed, std::int64_t step = 0);

/// `line` with this for a name's value, at its end if it lacks the name.
std::string with_value(std::string_view line, const CaseRules& rules, const std::string& name,
                       const std::string& value);

/// Adds `step` to the seed, if the case has one.
void advance_seed(Arguments& arguments, std::int64_t step);

}  // namespace kettle
