#include "driver/check/other_cases.h"

#include <algorithm>
#include <numeric>
#include <regex>
#include <set>

#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Descriptions state such rules only in prose.
bool restricts_sizes(const std::string& description) {
  static const std::regex rule(
      R"(\b(divisible|multiples? of|even (size|number)|powers? of (two|2)))");
  return std::regex_search(lower_case(description), rule);
}

Arguments without(Arguments arguments, const std::vector<std::string>& names) {
  for (const std::string& name : names) arguments.erase(name);
  return arguments;
}

/// A number that all the board's cases share is part of the problem, and stays. Where sizes are
/// restricted, one keeps every factor that those cases have in common.
std::vector<std::string> neighbours_of(const std::string& line, const Board& board) {
  const CaseRules rules = board.case_rules();
  std::map<std::string, std::set<std::int64_t>> listed;
  for (const std::string& own : board.spec.every_case()) {
    for (const auto& [name, argument] : parse_case(own, rules)) {
      if (const auto* number = std::get_if<std::int64_t>(&argument)) listed[name].insert(*number);
    }
  }
  const Arguments arguments = parse_case(line, rules);
  const bool is_restricted = restricts_sizes(board.spec.description);
  std::vector<std::string> neighbours;
  for (const auto& [name, values] : listed) {
    const auto value = find_integer(arguments, name);
    if (name == "seed" || values.size() < 2 || !value || *value > INT32_MAX ||
        *values.begin() < 0 || *values.rbegin() > INT32_MAX)
      continue;
    const std::int64_t step = is_restricted ? std::reduce(values.begin(), values.end(), *value,
                                                          std::gcd<std::int64_t, std::int64_t>)
                                            : 1;
    std::int64_t next = *value + step;
    while (values.contains(next)) next += step;
    neighbours.push_back(with_value(line, rules, name, std::to_string(next)));
  }
  return neighbours;
}

/// In rounds that each have every shape, since a kernel that picks its method by shape may trust
/// the data of just one.
std::vector<std::string> distributions_of(const std::vector<std::string>& cases,
                                          const CaseRules& rules, const std::string& name,
                                          const std::vector<std::string>& words) {
  std::set<Arguments> seen;
  std::vector<std::string> shapes;
  for (const std::string& line : cases) {
    if (seen.insert(without(parse_case(line, rules), {"seed", name})).second)
      shapes.push_back(line);
  }
  std::vector<std::string> lines;
  for (std::size_t round = 0; round < words.size(); ++round) {
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      lines.push_back(with_value(shapes[i], rules, name, words[(round + i) % words.size()]));
    }
  }
  return lines;
}

}  // namespace

std::vector<std::string> sorted_by_size(std::vector<std::string> cases, const CaseRules& rules) {
  std::ranges::stable_sort(cases, {}, [&](const auto& line) { return rough_size(line, rules); });
  return cases;
}

std::vector<std::string> list_other_cases(const Board& board, std::vector<std::string> cases,
                                          const Choices& choices) {
  const CaseRules rules = board.case_rules();
  cases = sorted_by_size(std::move(cases), rules);
  std::vector<std::string> candidates = neighbours_of(cases.front(), board);
  for (const auto& [name, words] : choices)
    append(candidates, distributions_of(cases, rules, name, words));

  std::set<Arguments> seen;
  append(cases, board.spec.every_case());
  for (const std::string& line : cases) seen.insert(without(parse_case(line, rules), {"seed"}));
  std::erase_if(candidates, [&](const std::string& line) {
    try {
      return !seen.insert(without(parse_case(line, rules), {"seed"})).second;
    } catch (const UserError&) {  // A word that the board's cases cannot spell.
      return true;
    }
  });
  return candidates;
}

}  // namespace kettle
