#pragma once

#include <chrono>
#include <string>

namespace kettle {

/// A time as the board prints it, in its units and to its precision: "45.7 ± 0.12 µs".
/// An error of zero is left out.
std::string format_time(double nanoseconds, double error_nanoseconds = 0);

/// In UTC, to the microsecond.
std::string iso_8601(std::chrono::system_clock::time_point time);

}  // namespace kettle
