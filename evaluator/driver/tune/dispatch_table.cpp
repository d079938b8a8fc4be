#include "driver/tune/dispatch_table.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "driver/tune/parameters.h"
#include "result/time_format.h"
#include "support/text.h"

namespace kettle {
namespace {

using Words = std::vector<std::string>;

/// Empty for what a dispatcher cannot see, such as the name of a distribution.
std::string number_in(const Arguments& arguments, const std::string& name) {
  const auto found = arguments.find(name);
  if (found == arguments.end()) return {};
  if (const auto* sizes = std::get_if<std::vector<std::int64_t>>(&found->second)) {
    return python_tuple(*sizes);
  }
  const auto* number = std::get_if<std::int64_t>(&found->second);
  return number ? std::to_string(*number) : "";
}

Words names_that_differ(const std::vector<Arguments>& cases) {
  Words numbers;
  Words differing;
  for (const auto& [name, value] : cases.front()) {
    std::set<std::string> values;
    for (const Arguments& arguments : cases) values.insert(number_in(arguments, name));
    if (name == "seed" || values.contains("")) continue;
    numbers.push_back(name);
    if (values.size() > 1) differing.push_back(name);
  }
  return differing.empty() ? numbers : differing;
}

class Table {
 public:
  Table(const Source& source, const CaseRules& rules, const Sweep& sweep)
      : source_(source), sweep_(sweep) {
    for (const CaseWinner& winner : sweep.winners) {
      cases_.push_back(parse_case(winner.case_line, rules));
    }
    names_ = names_that_differ(cases_);
  }

  std::string in_python() const {
    const auto tuple = [](const Words& items) {
      return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
    };
    const auto dictionary = [&](const Parameters& parameters) {
      return fmt::format("{{{}}}", fmt::join(values("\"{0}\": {1}", parameters), ", "));
    };
    const std::string rows = each_shape("#", [&](const Words& shape, const Parameters& parameters) {
      return fmt::format("{}: {},", tuple(shape), dictionary(parameters));
    });
    return fmt::format("CONFIGS = {{  # by {}\n{}}}\nDEFAULT_CONFIG = {}\n", tuple(names_), rows,
                       dictionary(sweep_.points.front().parameters));
  }

  std::string in_cpp() const {
    const auto launch = [&](const Parameters& parameters) {
      return fmt::format("return launch<{}>(call);", fmt::join(values("{1}", parameters), ", "));
    };
    const std::string rows =
        each_shape("//", [&](const Words& shape, const Parameters& parameters) {
          Words tests;
          for (const std::string& name : names_) {
            tests.push_back(fmt::format("{} == {}", name, shape[tests.size()]));
          }
          if (tests.empty()) tests.emplace_back("true");
          return fmt::format("if ({}) {}", fmt::join(tests, " && "), launch(parameters));
        });
    const Parameters& best = sweep_.points.front().parameters;
    return fmt::format("    // launch<{}>\n{}    {}\n", fmt::join(values("{0}", best), ", "), rows,
                       launch(best));
  }

 private:
  /// Each parameter's name and value, in the order that they were given.
  Words values(const char* pattern, const Parameters& parameters) const {
    Words words;
    for (const auto& [name, all] : sweep_.axes) {
      words.push_back(fmt::format(fmt::runtime(pattern), name,
                                  as_in_source(source_, name, parameters.at(name))));
    }
    return words;
  }

  /// A case with an earlier one's shape is commented out.
  template <typename Row>
  std::string each_shape(std::string_view comment, const Row& row) const {
    std::string text;
    std::set<Words> seen;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      Words shape;
      for (const std::string& name : names_) shape.push_back(number_in(cases_[i], name));
      const CaseWinner& winner = sweep_.winners[i];
      const std::string code = row(shape, winner.parameters);
      text += seen.insert(shape).second
                  ? fmt::format("    {}  {} {}\n", code, comment, format_time(winner.score_ns))
                  : fmt::format("    {} {} would suit '{}'\n", comment, code, winner.case_line);
    }
    return text;
  }

  const Source& source_;
  const Sweep& sweep_;
  std::vector<Arguments> cases_;
  Words names_;
};

}  // namespace

std::string dispatch_table(const Source& source, const CaseRules& rules, const Sweep& sweep) {
  const Table table(source, rules, sweep);
  return source.language == Language::Python ? table.in_python() : table.in_cpp();
}

}  // namespace kettle
