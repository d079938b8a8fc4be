//!POPCORN leaderboard vectorsum_v2
// Portable C++, which runs on the CPU. It sums in fp64, as the reference does.

#include <kettle/submission.h>

#include <numeric>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  const float* values = input.data<float>();
  *output.data<float>() = static_cast<float>(std::accumulate(values, values + input.numel(), 0.0));
  return output.view({});  // The buffer has shape (1,), but the board expects ().
}

KETTLE_SUBMISSION(custom_kernel)
