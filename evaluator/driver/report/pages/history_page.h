#pragma once

#include <string>

#include "driver/history/history.h"

namespace kettle {

/// One offline page of these runs, with a section for each league. It says what it leaves out.
std::string history_page(const History& history, const RunFilter& filter);

}  // namespace kettle
