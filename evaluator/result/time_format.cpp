#include "result/time_format.h"

#include <fmt/chrono.h>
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

std::string iso_8601(std::chrono::system_clock::time_point time) {
  const auto micros =
      std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch()).count();
  return fmt::format("{:%FT%T}.{:06}+00:00", fmt::gmtime(std::time_t{micros / 1'000'000}),
                     micros % 1'000'000);
}

}  // namespace kettle
