//!POPCORN leaderboard vectorsum_v2
// Each block sums its share of the input in fp64. One more block then sums the shares.

#include <kettle/submission.h>

constexpr int block_count = 1024;
constexpr int block_size = 256;

template <typename In, typename Out>
__global__ void sum_per_block(const In* values, int64_t count, Out* sums) {
  __shared__ double partial[block_size];
  double sum = 0;
  const int64_t step = int64_t{gridDim.x} * block_size;
  for (int64_t i = int64_t{blockIdx.x} * block_size + threadIdx.x; i < count; i += step) {
    sum += values[i];
  }
  partial[threadIdx.x] = sum;
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = static_cast<Out>(partial[0]);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  auto* shares = call.scratch<double>(block_count);
  sum_per_block<<<block_count, block_size>>>(input.data<float>(), input.numel(), shares);
  sum_per_block<<<1, block_size>>>(shares, block_count, output.data<float>());
  return output.view({});  // The buffer has shape (1,), but the board expects ().
}

KETTLE_SUBMISSION(custom_kernel)
