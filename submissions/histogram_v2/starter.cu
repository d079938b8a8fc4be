//!POPCORN leaderboard histogram_v2
// Each block counts in shared memory, then adds its counts to the result.

#include <kettle/submission.h>

constexpr int bin_count = 256;
constexpr int block_count = 512;

// One thread for each bin.
__global__ void count_bytes(const uint8_t* bytes, int64_t count, unsigned long long* bins) {
  __shared__ unsigned block_bins[bin_count];
  block_bins[threadIdx.x] = 0;
  __syncthreads();
  constexpr int step = block_count * bin_count;
  for (int64_t i = blockIdx.x * bin_count + threadIdx.x; i < count; i += step) {
    atomicAdd(&block_bins[bytes[i]], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], block_bins[threadIdx.x]);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  // atomicAdd has no signed 64-bit form. The buffer arrives uninitialised.
  auto* bins = static_cast<unsigned long long*>(output.data());
  kettle::check(cudaMemsetAsync(bins, 0, bin_count * sizeof *bins));
  count_bytes<<<block_count, bin_count>>>(input.data<uint8_t>(), input.numel(), bins);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
