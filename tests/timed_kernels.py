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

# One thread sums, and then waits for about WAIT microseconds. At 9 it traps, and at 8 it is wrong.
SPINNING = native_kernel(
    """
sum<<<1, 1>>>(input.data<float>(), input.numel(), output.data<float>());
return output.view({});
""",
    header="""
#define WAIT 400
__global__ void sum(const float* input, int64_t size, float* output) {
  if (WAIT == 9) __trap();
  double total = WAIT == 8 ? 1e6 : 0;
  for (int64_t i = 0; i < size; ++i) total += input[i];
  for (int i = 0; i < WAIT; ++i) __nanosleep(1000);
  *output = total;
}""",
)


def python_sleeping(milliseconds):
    return python_kernel(f"time.sleep(NAP / 1000)\n{RIGHT}", header=f"NAP = {milliseconds}")


def native_sleeping(milliseconds):
    return native_kernel(f"usleep({milliseconds} * 1000);{NATIVE_RIGHT}", "#include <unistd.h>")


TWO_SIZES = ("--case=size: 10; seed: 1", "--case=size: 1000; seed: 1")


def sleeping_by_size(on_small, on_large, header=""):
    """Each is an expression, in milliseconds."""
    nap = f"({on_small}) if len(data[0]) < 100 else ({on_large})"
    return python_kernel(f"time.sleep(({nap}) / 1000)\n{RIGHT}", header)
