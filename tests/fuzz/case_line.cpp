#include "boards/case.h"
#include "fuzzer.h"

namespace kettle {

/// The first byte picks the grammar and the secret seed.
void fuzz(std::string_view input) {
  if (input.empty()) return;
  const auto choice = static_cast<std::uint8_t>(input.front());
  const CaseRules rules = {static_cast<CaseRules::Words>(choice % 3), (choice & 4) != 0,
                           (choice & 8) != 0};
  const std::string_view line = input.substr(1);
  const Arguments mixed = case_arguments(line, rules, choice);
  require(parse_case(case_as_run(line, rules, choice), rules) == mixed);
}

}  // namespace kettle
