#pragma once

#include <string>

#include "boards/case.h"
#include "driver/build/source.h"
#include "result/tuning.h"

namespace kettle {

/// A sweep's winners as code in the source's language: a dictionary in Python, and a chain of `if`s
/// in C++. They are keyed by the numbers in which the cases differ, but for the seed. Any other
/// shape gets the best single point.
std::string dispatch_table(const Source& source, const CaseRules& rules, const Sweep& sweep);

}  // namespace kettle
