//!POPCORN leaderboard matmul_v2
// Host C++, which runs on the CPU. _Float16 needs GCC 12 or Clang 15.
// It does not round as cuBLAS does, so the board itself would not pass it.

#include <algorithm>
#include <vector>

#include <kettle/submission.h>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor output = call.tensor(2);
  const int64_t k = call.tensor(0).size(1);
  const int64_t n = output.size(1);
  const auto* a = static_cast<const _Float16*>(call.tensor(0).data());
  const auto* b = static_cast<const _Float16*>(call.tensor(1).data());
  for (int64_t row = 0; row < output.size(0); ++row) {
    std::vector<float> sums(n);
    for (int64_t inner = 0; inner < k; ++inner) {
      const float factor = a[(row * k) + inner];
      for (int64_t column = 0; column < n; ++column)
        sums[column] += factor * b[(inner * n) + column];
    }
    std::ranges::copy(sums, static_cast<_Float16*>(output.data()) + (row * n));
  }
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
