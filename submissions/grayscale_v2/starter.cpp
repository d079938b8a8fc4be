//!POPCORN leaderboard grayscale_v2
// Portable C++, which runs on the CPU.

#include <kettle/submission.h>

kettle::Tensor custom_kernel(kettle::Call& call) {
  const float* rgb = call.tensor(0).data<float>();
  const kettle::Tensor output = call.tensor(1);
  auto* gray = output.data<float>();
  for (int64_t i = 0, count = output.numel(); i < count; ++i, rgb += 3) {
    gray[i] = (0.2989F * rgb[0]) + (0.587F * rgb[1]) + (0.114F * rgb[2]);
  }
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
