//!POPCORN leaderboard grayscale_v2
// One thread for each pixel.

#include <kettle/submission.h>

constexpr int block_size = 256;

__global__ void to_luma(const float* rgb, float* luma, int64_t pixels) {
  const int64_t i = int64_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < pixels)
    luma[i] = 0.2989F * rgb[3 * i] + 0.587F * rgb[3 * i + 1] + 0.114F * rgb[3 * i + 2];
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor image = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  const int64_t pixels = output.numel();
  to_luma<<<pixels / block_size + 1, block_size>>>(image.data<float>(), output.data<float>(),
                                                   pixels);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
