//!POPCORN leaderboard histogram_v2
// Portable C++, which runs on the CPU.

#include <algorithm>

#include <kettle/submission.h>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  const uint8_t* bytes = input.data<uint8_t>();
  auto* bins = output.data<int64_t>();
  std::fill_n(bins, output.numel(), 0);  // The buffer arrives uninitialised.
  for (int64_t i = 0, count = input.numel(); i < count; ++i) ++bins[bytes[i]];
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
