#pragma once

#include <string>
#include <utility>
#include <vector>

#include "driver/build/source.h"
#include "result/tuning.h"

namespace kettle {

using Axes = decltype(Sweep::axes);

/// Reads `NAME=v1,v2`. A comma inside brackets or quotes belongs to its value. Throws a usage
/// error.
Axes parse_axes(const std::vector<std::string>& arguments);

/// Every combination, the last axis changing fastest.
std::vector<Parameters> grid_of(const Axes& axes);

/// The source with these values, and every line where it was. Only each one's initialiser changes,
/// and it keeps its type. Throws a usage error, with the line, for what cannot be changed so.
///
/// A parameter is a macro, defined or left to a flag, or a `constexpr` variable. In Python it is
/// one of those in a string, or a module-level constant.
Source with_parameters(Source source, const Parameters& parameters);

/// `value` as `with_parameters` would spell it: `inv` is `"inv"` where the file has a string.
std::string as_in_source(const Source& source, const std::string& name, const std::string& value);

/// Throws that error now, for any value.
void require_settable(const Source& source, const Axes& axes);

}  // namespace kettle
