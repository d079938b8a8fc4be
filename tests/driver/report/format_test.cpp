#include "driver/report/console.h"
#include "helpers.h"
#include "result/time_format.h"

namespace kettle {
namespace {

TEST(TimeFormat, UsesTheBoardsUnitsAndPrecision) {
  EXPECT_EQ(format_time(2000, 3.21), "2000 ± 3.2 ns");
  EXPECT_EQ(format_time(2001, 12.3), "2.00 ± 0.012 µs");
  EXPECT_EQ(format_time(45678, 123), "45.7 ± 0.12 µs");
  EXPECT_EQ(format_time(2000000), "2000 µs");
  EXPECT_EQ(format_time(2000001, 1500), "2.00 ± 0.002 ms");
  EXPECT_EQ(format_time(123456789, 45678), "123 ± 0.0 ms");
  EXPECT_EQ(format_time(3e9), "3000 ms");
  EXPECT_EQ(format_time(0.5), "0.5 ns");
}

TEST(Console, MakesOutputSafeToPrint) {
  EXPECT_EQ(printable("\x1b[2Jµ\xFF\ta\n"), "?[2Jµ?\ta\n");
}

}  // namespace
}  // namespace kettle
