//!POPCORN leaderboard vectorsum_v2
// One launch that runs at the speed of a plain read.
//
// - Each thread has all its 16-byte loads in flight at once. They are marked evict-first, so they
//   replace each other in L2 instead of waiting for dirty lines to be written back.
// - Block 0 reads no input. It collects the other blocks' sums as they arrive, so the last one is
//   a single store away from the result: no fence, no ticket and no second kernel.
// - Every addition has a fixed place, so the result is the same on every run.

#include <kettle/submission.h>

constexpr int block_size = 512;
constexpr int loads_per_thread = 3;
constexpr int tile_size = 4 * loads_per_thread * block_size;
constexpr int max_workers = 1 << 20;

// A worker's sum, with its bits inverted. No sum is all ones, so zero means that none has come.
using Mailbox = volatile long long;

__device__ double sum_of_tile(const float* values, int64_t count) {
  if (count < tile_size) {
    double sum = 0;
    for (int i = threadIdx.x; i < count; i += block_size) sum += values[i];
    return sum;
  }
  const auto* quads = reinterpret_cast<const float4*>(values) + threadIdx.x;
  float4 loaded[loads_per_thread];
#pragma unroll
  for (int i = 0; i < loads_per_thread; ++i) loaded[i] = __ldcs(&quads[i * block_size]);
  double sum = 0;
#pragma unroll
  for (const float4& quad : loaded) sum += (quad.x + quad.y) + (quad.z + quad.w);
  return sum;
}

// Leaves the mailboxes empty for the next call.
__device__ double collect(Mailbox* mailboxes, int workers) {
  double sum = 0;
  for (int i = threadIdx.x; i < workers; i += block_size) {
    long long mail = 0;
    while (mail == 0) mail = mailboxes[i];
    mailboxes[i] = 0;
    sum += __longlong_as_double(~mail);
  }
  return sum;
}

__device__ double sum_of_warp(double value) {
  for (int reach = 16; reach > 0; reach /= 2) value += __shfl_xor_sync(~0U, value, reach);
  return value;
}

// Only the first warp gets the sum.
__device__ double sum_of_block(double value) {
  constexpr int warps = block_size / 32;
  __shared__ double warp_sums[warps];
  value = sum_of_warp(value);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  return threadIdx.x < 32 ? sum_of_warp(threadIdx.x < warps ? warp_sums[threadIdx.x] : 0) : 0;
}

__global__ void __launch_bounds__(block_size)
    sum_all(const float* values, int64_t count, Mailbox* mailboxes, float* total) {
  const int workers = gridDim.x - 1;
  if (blockIdx.x == 0) {
    const double sum = sum_of_block(collect(mailboxes, workers));
    if (threadIdx.x == 0) *total = static_cast<float>(sum);
    return;
  }
  const int64_t worker = blockIdx.x - 1;
  double sum = 0;
  for (int64_t start = worker * tile_size; start < count; start += int64_t{workers} * tile_size) {
    sum += sum_of_tile(values + start, count - start);
  }
  sum = sum_of_block(sum);
  if (threadIdx.x == 0) mailboxes[worker] = ~__double_as_longlong(sum);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  const int64_t tiles = (input.numel() + tile_size - 1) / tile_size;
  const int workers = tiles < max_workers ? static_cast<int>(tiles) : max_workers;
  sum_all<<<1 + workers, block_size>>>(input.data<float>(), input.numel(),
                                       call.scratch<long long>(workers), output.data<float>());
  return output.view({});
}

KETTLE_SUBMISSION(custom_kernel)
