#include "spec/case.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
}

std::int64_t* find_seed(Arguments& arguments) {
  const auto seed = arguments.find("seed");
  return seed == arguments.end() ? nullptr : std::get_if<std::int64_t>(&seed->second);
}

}  // namespace

Arguments parse_case(std::string_view line) {
  const auto invalid = [&](const std::string& reason) {
    return UserError(ExitCode::BadSpec, "invalid case '{}': {}", line, reason);
  };
  if (line.find_first_of("\r\n") != std::string_view::npos) throw invalid("it must be one line");

  Arguments arguments;
  for (const std::string_view piece : split(line, ';')) {
    const std::string_view pair = trim(piece);
    const std::size_t colon = pair.find(':');
    const std::string key(pair.substr(0, colon));
    if (colon == std::string_view::npos || !is_word(key)) {
      throw invalid(fmt::format("'{}' is not 'name: value' with a name of letters", pair));
    }
    const std::string_view value = trim(pair.substr(colon + 1));
    if (const auto number = parse_integer(value)) {
      arguments[key] = *number;
    } else if (is_word(value)) {
      arguments[key] = std::string(value);
    } else {
      throw invalid(
          fmt::format("{} must be a 64-bit whole number or a word, not '{}'", key, value));
    }
  }
  return arguments;
}

std::int64_t mix_seed(std::int64_t case_seed, std::int64_t secret_seed) {
  __extension__ using Wide = __int128;
  const Wide sum = Wide{case_seed} + secret_seed;
  const Wide mixed = case_seed + (sum * (sum + 1) / 2);
  if (mixed > INT64_MAX) {
    throw UserError(ExitCode::BadSpec, "seed {} is too large to mix with the secret seed {}",
                    case_seed, secret_seed);
  }
  return static_cast<std::int64_t>(mixed);
}

Arguments case_arguments(std::string_view line, std::optional<std::int64_t> secret_seed) {
  Arguments arguments = parse_case(line);
  if (std::int64_t* seed = find_seed(arguments); seed && secret_seed) {
    *seed = mix_seed(*seed, *secret_seed);
  }
  return arguments;
}

std::string case_as_run(std::string_view line, std::optional<std::int64_t> secret_seed,
                        std::int64_t step) {
  Arguments arguments = case_arguments(line, secret_seed);
  advance_seed(arguments, step);
  const std::int64_t* seed = find_seed(arguments);
  if (!seed || (!secret_seed && step == 0)) return std::string(line);

  std::string rewritten;
  for (const std::string_view piece : split(line, ';')) {
    if (!rewritten.empty()) rewritten += "; ";
    rewritten += trim(piece).starts_with("seed:") ? fmt::format("seed: {}", *seed) : trim(piece);
  }
  return rewritten;
}

void advance_seed(Arguments& arguments, std::int64_t step) {
  // Generators take their seed modulo 2^64, so wrapping around is right.
  if (std::int64_t* seed = find_seed(arguments)) __builtin_add_overflow(*seed, step, seed);
}

}  // namespace kettle
