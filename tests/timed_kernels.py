"""Kernels whose time is set by a sleep, so that which is faster is never in doubt."""

from kettle_testing import NATIVE_RIGHT, RIGHT, native_kernel, python_kernel

# Each load appends the point to a file. A=9 crashes, A=8 is wrong and A=7 does not build.
SWEPT = native_kernel(
    """
static_assert(A != 7, "seven");
static const int noted = [] {
  FILE* log = std::fopen("loads", "a");
  std::fprintf(log, "%d %d\\n", A, b);
  return std::fclose(log);
}();
if (A == 9) std::abort();
if (A == 8) return output;
usleep(4000 * A + 2000 * b + noted);
"""
    + NATIVE_RIGHT,
    header="#include <unistd.h>\n#include <cstdlib>\n#define A 6\nconstexpr int b = 6;",
)


def python_sleeping(milliseconds):
    return python_kernel(f"time.sleep(NAP / 1000)\n{RIGHT}", header=f"NAP = {milliseconds}")


def native_sleeping(milliseconds):
    return native_kernel(f"usleep({milliseconds} * 1000);{NATIVE_RIGHT}", "#include <unistd.h>")
