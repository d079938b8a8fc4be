#pragma once

#include <map>
#include <string>
#include <vector>

#include "boards/catalog.h"

namespace kettle {

/// By a generator's parameter, the words that it knows.
using Choices = std::map<std::string, std::vector<std::string>>;

/// The smallest first, by `rough_size`.
std::vector<std::string> sorted_by_size(std::vector<std::string> cases, const CaseRules& rules);

/// Lines like `cases` that are none of the board's, the most telling first: each size of the
/// smallest case changed a little, and each distribution in each shape. A generator may still
/// refuse some.
std::vector<std::string> list_other_cases(const Board& board, std::vector<std::string> cases,
                                          const Choices& choices);

}  // namespace kettle
