//!POPCORN leaderboard prefixsum_v2
// Portable C++, which runs on the CPU. The running total is kept in fp64.

#include <kettle/submission.h>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  const float* values = input.data<float>();
  auto* scanned = output.data<float>();
  double total = 0;
  for (int64_t i = 0, count = input.numel(); i < count; ++i) {
    total += values[i];
    scanned[i] = static_cast<float>(total);
  }
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
