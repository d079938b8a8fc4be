//!POPCORN leaderboard vectoradd_v2
// Host C++, which runs on the CPU. _Float16 needs GCC 12 or Clang 15.

#include <kettle/submission.h>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const auto* a = static_cast<const _Float16*>(call.tensor(0).data());
  const auto* b = static_cast<const _Float16*>(call.tensor(1).data());
  const kettle::Tensor output = call.tensor(2);
  auto* sum = static_cast<_Float16*>(output.data());
  for (int64_t i = 0, count = output.numel(); i < count; ++i) sum[i] = a[i] + b[i];
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
