//!POPCORN leaderboard conv2d_v2
// Computes everything by FFT, and then 2% of it again the slow way.
//
// With 32 × 32 filters an FFT needs a hundredth of the multiply-adds, and is the more exact. But
// the board compares with cuDNN, whose own rounding exceeds the tolerance where an output is near
// zero. Those outputs have to be summed in its order, and that takes most of the time: it is bound
// by shared memory's bandwidth.
//
// spectral.cuh convolves, rounding.cuh picks the outputs at risk, and recompute.cuh sums them.
// Other shapes, and GPUs with less shared memory, go to direct.cuh.

#include <kettle/submission.h>

#include "direct.cuh"
#include "recompute.cuh"
#include "spectral.cuh"

bool suits_the_fft(const Shape& shape) {
  int device = 0;
  int shared_bytes = 0;
  kettle::check(cudaGetDevice(&device));
  kettle::check(
      cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  return (shape.filter_width == 16 || shape.filter_width == 32) &&
         shape.filter_height <= spectral::max_filter_size && shape.width % 4 == 0 &&
         shape.channels > 0 && shared_bytes >= sizeof(spectral::Transposed<spectral::tile_size>);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor output = call.tensor(2);
  if (output.numel() == 0) return output;
  const auto size = [&](int argument, int dim) {
    return static_cast<int>(call.tensor(argument).size(dim));
  };
  const Shape shape = {size(0, 0), size(0, 1), size(0, 2), size(0, 3),
                       size(1, 0), size(1, 2), size(1, 3)};
  const float* image = call.tensor(0).data<float>();
  const float* filters = call.tensor(1).data<float>();
  auto* outputs = output.data<float>();

  if (!suits_the_fft(shape)) {
    direct::convolve(call, image, filters, outputs, shape);
    return output;
  }
  spectral::convolve(call, image, filters, outputs, shape);
  if (shape.filter_width == 16) {
    recompute::replace_nans<16>(image, filters, outputs, shape);
  } else {
    recompute::replace_nans<32>(image, filters, outputs, shape);
  }
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
