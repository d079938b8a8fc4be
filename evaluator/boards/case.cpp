#include "boards/case.h"

#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

using Words = CaseRules::Words;

bool is_word(std::string_view text, Words words) {
  const auto can_start = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           (c == '_' && words != Words::Letters);
  };
  return !text.empty() && can_start(text.front()) && std::ranges::all_of(text, [&](char c) {
    return can_start(c) || (c >= '0' && c <= '9' && words == Words::Identifiers);
  });
}

const char* alphabet_of(Words words) {
  if (words == Words::Letters) return "letters";
  return words == Words::Underscored ? "letters and underscores"
                                     : "letters, digits and underscores";
}

bool is_bracketed(std::string_view text) {
  return (text.starts_with('[') && text.find(']') == text.size() - 1) ||
         (text.starts_with('(') && text.find(')') == text.size() - 1);
}

/// As on the board, it stays text if it holds anything but whole numbers.
Argument read_tuple(std::string_view text) {
  std::vector<std::int64_t> numbers;
  const std::string_view inside = trim(text.substr(1, text.size() - 2));
  if (inside.empty()) return numbers;
  for (const std::string_view item : split(inside, ',')) {
    const auto number = parse_integer(trim(item));
    if (!number) return std::string(text);
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<Argument> read_typed(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "false") return word == "true";
  if (is_word(text, Words::Identifiers)) return std::string(text);
  if (text.empty() || text.starts_with('[') || text.starts_with('(')) {
    const Argument list = is_bracketed(text) ? read_tuple(text) : Argument();
    return std::holds_alternative<std::vector<std::int64_t>>(list) ? std::optional(list)
                                                                   : std::nullopt;
  }
  // A whole number that is too large.
  if (text.find_first_not_of("+-0123456789") == std::string_view::npos) return std::nullopt;
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (end != digits.data() + digits.size()) return std::string(text);
  return error == std::errc() ? std::optional<Argument>(number) : std::nullopt;
}

std::string values_of(const CaseRules& rules) {
  if (rules.typed) return "a 64-bit number, true or false, a word, or a list of whole numbers";
  return fmt::format("a 64-bit whole number{} or a word of {}", rules.tuples ? ", a list" : "",
                     alphabet_of(rules.words));
}

std::optional<Argument> read_value(std::string_view text, const CaseRules& rules) {
  if (const auto number = parse_integer(text)) return *number;
  if (rules.typed) return read_typed(text);
  if (rules.booleans && (text == "true" || text == "false")) return text == "true";
  if (is_word(text, rules.words)) return std::string(text);
  if (rules.tuples && is_bracketed(text)) return read_tuple(text);
  return std::nullopt;
}

/// Only the grammar with tuples lets a space come before the colon.
std::string name_in(std::string_view pair, const CaseRules& rules) {
  const std::string_view name = pair.substr(0, pair.find(':'));
  return std::string(rules.tuples ? trim(name) : name);
}

std::int64_t* find_seed(Arguments& arguments) {
  const auto seed = arguments.find("seed");
  return seed == arguments.end() ? nullptr : std::get_if<std::int64_t>(&seed->second);
}

}  // namespace

Arguments parse_case(std::string_view line, const CaseRules& rules) {
  const auto invalid = [&](const std::string& reason) {
    return UserError(ExitCode::BadSpec, "invalid case '{}': {}", line, reason);
  };
  if (line.find_first_of("\r\n") != std::string_view::npos) throw invalid("it must be one line");

  Arguments arguments;
  for (const std::string_view piece : split(line, ';')) {
    const std::string_view pair = trim(piece);
    const std::size_t colon = pair.find(':');
    const std::string name = name_in(pair, rules);
    if (colon == std::string_view::npos || !is_word(name, rules.words)) {
      throw invalid(fmt::format("'{}' is not 'name: value' with a name of {}", pair,
                                alphabet_of(rules.words)));
    }
    const std::string_view text = trim(pair.substr(colon + 1));
    const auto value = read_value(text, rules);
    if (!value) {
      throw invalid(fmt::format("{} must be {}, not '{}'", name, values_of(rules), text));
    }
    arguments[name] = *value;
  }
  return arguments;
}

std::optional<std::int64_t> find_integer(const Arguments& arguments, const std::string& name) {
  const auto entry = arguments.find(name);
  const auto* number =
      entry == arguments.end() ? nullptr : std::get_if<std::int64_t>(&entry->second);
  return number ? std::optional(*number) : std::nullopt;
}

double rough_size(std::string_view line, const CaseRules& rules) {
  double size = 1;
  for (const auto& [name, argument] : parse_case(line, rules)) {
    const auto* number = std::get_if<std::int64_t>(&argument);
    if (number && name != "seed") size *= std::max(1.0, static_cast<double>(*number));
    if (const auto* numbers = std::get_if<std::vector<std::int64_t>>(&argument)) {
      for (const std::int64_t each : *numbers) size *= std::max(1.0, static_cast<double>(each));
    }
  }
  return size;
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

Arguments case_arguments(std::string_view line, const CaseRules& rules,
                         std::optional<std::int64_t> secret_seed) {
  Arguments arguments = parse_case(line, rules);
  if (std::int64_t* seed = find_seed(arguments); seed && secret_seed && rules.mixes_secret_seed) {
    *seed = mix_seed(*seed, *secret_seed);
  }
  return arguments;
}

std::string case_as_run(std::string_view line, const CaseRules& rules,
                        std::optional<std::int64_t> secret_seed, std::int64_t step) {
  Arguments arguments = case_arguments(line, rules, secret_seed);
  advance_seed(arguments, step);
  const std::int64_t* seed = find_seed(arguments);
  if (!seed || (!secret_seed && step == 0)) return std::string(line);
  return with_value(line, rules, "seed", std::to_string(*seed));
}

std::string with_value(std::string_view line, const CaseRules& rules, const std::string& name,
                       const std::string& value) {
  const std::string wanted = fmt::format("{}: {}", name, value);
  std::vector<std::string_view> pairs = split(line, ';');
  for (std::string_view& pair : pairs)
    pair = name_in(trim(pair), rules) == name ? wanted : trim(pair);
  if (std::ranges::count(pairs, wanted) == 0) pairs.emplace_back(wanted);
  return fmt::format("{}", fmt::join(pairs, "; "));
}

void advance_seed(Arguments& arguments, std::int64_t step) {
  // Generators take their seed modulo 2^64, so wrapping around is right.
  if (std::int64_t* seed = find_seed(arguments)) __builtin_add_overflow(*seed, step, seed);
}

}  // namespace kettle
