//!POPCORN leaderboard sort_v2
// Portable C++, which runs on the CPU. As in torch, any NaN comes last.

#include <algorithm>
#include <cmath>

#include <kettle/submission.h>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor output = call.tensor(1);
  auto* begin = output.data<float>();
  float* end = std::copy_n(call.tensor(0).data<float>(), output.numel(), begin);
  std::sort(begin, std::partition(begin, end, [](float value) { return !std::isnan(value); }));
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
