//!POPCORN leaderboard conv2d_v2
// Each thread computes one position of a few output channels.
//
// Keep the order of the sum: by channel, row and column, in one fp32 accumulator. At the ranked
// size rounding alone exceeds the tolerance, so a result has to round as cuDNN's does.

#include <kettle/submission.h>

constexpr int block_size = 128;
constexpr int channels_per_thread = 8;

struct Shape {
  int channels;
  int side;
  int taps;
  int output_side;
};

__global__ void convolve(const float* images, const float* weights, float* outputs, Shape shape) {
  const auto [channels, side, taps, output_side] = shape;
  const int position = static_cast<int>(blockIdx.x * block_size + threadIdx.x);
  if (position >= output_side * output_side) return;
  const int first_output = static_cast<int>(blockIdx.y) * channels_per_thread;
  const int64_t first_plane = int64_t{blockIdx.z} * channels;
  const int64_t filter_size = int64_t{channels} * taps * taps;

  const float* filters[channels_per_thread];
  for (int i = 0; i < channels_per_thread; ++i) {
    filters[i] = weights + min(first_output + i, channels - 1) * filter_size;
  }

  float sums[channels_per_thread] = {};
  int tap = 0;
  for (int channel = 0; channel < channels; ++channel) {
    const float* plane = images + (first_plane + channel) * side * side;
    const float* window = plane + int64_t{position / output_side} * side + position % output_side;
    for (int row = 0; row < taps; ++row) {
      for (int column = 0; column < taps; ++column, ++tap) {
        const float pixel = window[row * side + column];
        for (int i = 0; i < channels_per_thread; ++i)
          sums[i] = fmaf(pixel, filters[i][tap], sums[i]);
      }
    }
  }

  for (int i = 0; i < channels_per_thread; ++i) {
    const int64_t plane = first_plane + first_output + i;
    if (first_output + i < channels)
      outputs[plane * output_side * output_side + position] = sums[i];
  }
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor images = call.tensor(0);
  const kettle::Tensor weights = call.tensor(1);
  const kettle::Tensor output = call.tensor(2);
  if (output.numel() == 0) return output;

  const Shape shape = {static_cast<int>(images.size(1)), static_cast<int>(images.size(2)),
                       static_cast<int>(weights.size(2)), static_cast<int>(output.size(2))};
  const dim3 grid((shape.output_side * shape.output_side + block_size - 1) / block_size,
                  (shape.channels + channels_per_thread - 1) / channels_per_thread, images.size(0));
  convolve<<<grid, block_size>>>(images.data<float>(), weights.data<float>(), output.data<float>(),
                                 shape);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
