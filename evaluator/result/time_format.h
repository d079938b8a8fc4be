#pragma once

#include <string>

namespace kettle {

/// A time as the board prints it, in its units and to its precision: "45.7 ± 0.12 µs".
/// An error of zero is left out.
std::string format_time(double nanoseconds, double error_nanoseconds = 0);

}  // namespace kettle
