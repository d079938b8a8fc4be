//!POPCORN leaderboard grayscale_v2
// Nothing but memory traffic. Four pixels are exactly three 16-byte loads and one 16-byte store.
// A warp's three loads interleave, and L1 joins them, so no shuffling is needed.

#include <kettle/submission.h>

constexpr int block_size = 512;
constexpr int pixels_per_thread = 4;

__device__ float luma(float red, float green, float blue) {
  return (0.2989F * red) + (0.587F * green) + (0.114F * blue);
}

__global__ void __launch_bounds__(block_size)
    convert(const float* rgb, float* gray, int64_t count) {
  const int64_t first = ((int64_t{blockIdx.x} * block_size) + threadIdx.x) * pixels_per_thread;
  if (first + pixels_per_thread > count) {
    for (int64_t i = first; i < count; ++i)
      gray[i] = luma(rgb[3 * i], rgb[(3 * i) + 1], rgb[(3 * i) + 2]);
    return;
  }
  const auto* quads = reinterpret_cast<const float4*>(rgb + (3 * first));
  const float4 a = __ldg(quads);
  const float4 b = __ldg(quads + 1);
  const float4 c = __ldg(quads + 2);
  __stcs(reinterpret_cast<float4*>(gray + first), float4{luma(a.x, a.y, a.z), luma(a.w, b.x, b.y),
                                                         luma(b.z, b.w, c.x), luma(c.y, c.z, c.w)});
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor gray = call.tensor(1);
  constexpr int tile_size = block_size * pixels_per_thread;
  const int64_t tiles = (gray.numel() + tile_size - 1) / tile_size;
  if (tiles == 0) return gray;
  convert<<<tiles, block_size>>>(call.tensor(0).data<float>(), gray.data<float>(), gray.numel());
  return gray;
}

KETTLE_SUBMISSION(custom_kernel)
