#pragma once

#include <string>
#include <vector>

#include "boards/catalog.h"

namespace kettle {

/// What the board's eval script does that a competitor would not expect, and that can change a
/// verdict or a score. One sentence each.
std::vector<std::string> list_quirks(const Board& board);

}  // namespace kettle
