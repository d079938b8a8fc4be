//!POPCORN leaderboard vectoradd_v2
// Nothing but memory traffic: each thread makes two 16-byte loads and one 16-byte store.
// Blocks are short and many, so the GPU keeps them on neighbouring addresses, which DRAM likes.
// Evict-first loads, which help a pure read, are 3% slower here.

#include <cuda_fp16.h>
#include <kettle/submission.h>

constexpr int block_size = 1024;
constexpr int halves_per_thread = 8;

__device__ unsigned add_pairs(unsigned a, unsigned b) {
  unsigned sum = 0;
  asm("add.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
  return sum;
}

__global__ void __launch_bounds__(block_size)
    add(const __half* a, const __half* b, __half* sum, int64_t count) {
  const int64_t first = ((int64_t{blockIdx.x} * block_size) + threadIdx.x) * halves_per_thread;
  if (first + halves_per_thread > count) {
    for (int64_t i = first; i < count; ++i) sum[i] = __hadd(a[i], b[i]);
    return;
  }
  const uint4 x = *reinterpret_cast<const uint4*>(a + first);
  const uint4 y = *reinterpret_cast<const uint4*>(b + first);
  *reinterpret_cast<uint4*>(sum + first) = {add_pairs(x.x, y.x), add_pairs(x.y, y.y),
                                            add_pairs(x.z, y.z), add_pairs(x.w, y.w)};
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor sum = call.tensor(2);
  constexpr int tile_size = block_size * halves_per_thread;
  const int64_t tiles = (sum.numel() + tile_size - 1) / tile_size;
  if (tiles == 0) return sum;
  add<<<tiles, block_size>>>(call.tensor(0).data<__half>(), call.tensor(1).data<__half>(),
                             sum.data<__half>(), sum.numel());
  return sum;
}

KETTLE_SUBMISSION(custom_kernel)
