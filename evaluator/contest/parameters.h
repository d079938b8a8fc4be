#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compile/source.h"
#include "result/contest.h"

namespace kettle {

using Axes = decltype(Sweep::axes);

/// Reads `NAME=v1,v2`. A comma inside brackets belongs to its value. Throws a usage error.
Axes parse_axes(const std::vector<std::string>& arguments);

/// Every combination, the last axis changing fastest.
std::vector<Parameters> grid_of(const Axes& axes);

/// The source with these values, and every line where it was. Throws a usage error for a name that
/// it lacks.
///
/// A parameter is a module-level constant in Python, or a macro in its strings. In a native file it
/// is a macro, defined there or not, or a `constexpr` variable.
Source with_parameters(Source source, const Parameters& parameters);

}  // namespace kettle
