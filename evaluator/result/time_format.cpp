#include "result/time_format.h"

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {

std::string format_time(double nanoseconds, double error_nanoseconds) {
  const auto [scale, unit] = nanoseconds > 2e6   ? std::pair(1e6, "ms")
                             : nanoseconds > 2e3 ? std::pair(1e3, "µs")
                                                 : std::pair(1.0, "ns");
  const double time = nanoseconds / scale;
  const int decimals = time < 10 ? 2 : time < 100 ? 1 : 0;
  const auto digits = [&](double value, int count) {
    return time < 1 ? python_float(value) : fmt::format("{:.{}f}", value, count);
  };
  if (error_nanoseconds == 0) return fmt::format("{} {}", digits(time, decimals), unit);
  return fmt::format("{} ± {} {}", digits(time, decimals),
                     digits(error_nanoseconds / scale, decimals + 1), unit);
}

}  // namespace kettle
