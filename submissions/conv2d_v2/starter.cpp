//!POPCORN leaderboard conv2d_v2
// Portable C++, which runs on the CPU. Each output is summed by channel, row and column.

#include <algorithm>

#include <kettle/submission.h>

// Adds one channel's share to one plane of the output.
void add_channel(const float* image, int64_t side, const float* weights, int64_t reach,
                 float* plane) {
  const int64_t out_side = side - reach + 1;
  for (int64_t tap = 0; tap < reach * reach; ++tap) {
    for (int64_t y = 0; y < out_side; ++y) {
      const float* pixels = image + ((y + (tap / reach)) * side) + (tap % reach);
      for (int64_t x = 0; x < out_side; ++x) plane[(y * out_side) + x] += pixels[x] * weights[tap];
    }
  }
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor image = call.tensor(0);
  const kettle::Tensor weights = call.tensor(1);
  const kettle::Tensor output = call.tensor(2);
  std::fill_n(output.data<float>(), output.numel(), 0);
  for (int64_t item = 0; item < output.size(0); ++item) {
    for (int64_t filter = 0; filter < output.size(1); ++filter) {
      for (int64_t channel = 0; channel < image.size(1); ++channel) {
        const auto plane = [](const kettle::Tensor& tensor, int64_t outer, int64_t inner) {
          return tensor.data<float>() + (outer * tensor.stride(0)) + (inner * tensor.stride(1));
        };
        add_channel(plane(image, item, channel), image.size(2), plane(weights, filter, channel),
                    weights.size(2), plane(output, item, filter));
      }
    }
  }
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
