#pragma once

#include <string>

#include "boards/catalog.h"
#include "boards/directives.h"
#include "driver/machine/gpus.h"
#include "driver/plan/request.h"

namespace kettle {

/// The GPU that a file is for, as its board names it: the one that `--gpu` or the file names, else
/// the board's that is like `local`, else its H100, else its first. Empty if the board lists none.
std::string choose_target(const Request& request, const Directives& directives, const Board& board,
                          const Gpu* local);

/// The same, by this machine's first GPU.
std::string choose_target(const Request& request, const Directives& directives, const Board& board);

}  // namespace kettle
