//!POPCORN leaderboard vectorsum_v2
// float4 loads, a tree in shared memory, and one atomic for each block.
//
// Clearing the result costs a launch, and the atomics land in any order, so the last bits vary.

#include <kettle/submission.h>

constexpr int block_count = 512;
constexpr int block_size = 512;

__global__ void add_into(float* total, const float* values, int64_t count) {
  __shared__ float tree[block_size];
  const int thread = (blockIdx.x * block_size) + threadIdx.x;
  float own = thread < count % 4 ? values[count - 1 - thread] : 0;
  for (int64_t i = thread; i < count / 4; i += int64_t{block_count} * block_size) {
    const float4 quad = reinterpret_cast<const float4*>(values)[i];
    own += (quad.x + quad.y) + (quad.z + quad.w);
  }
  tree[threadIdx.x] = own;
  for (unsigned width = block_size / 2; width > 0; width /= 2) {
    __syncthreads();
    if (threadIdx.x < width) tree[threadIdx.x] += tree[threadIdx.x + width];
  }
  if (threadIdx.x == 0) atomicAdd(total, tree[0]);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  kettle::check(cudaMemsetAsync(output.data(), 0, sizeof(float)));
  add_into<<<block_count, block_size>>>(output.data<float>(), input.data<float>(), input.numel());
  return output.view({});
}

KETTLE_SUBMISSION(custom_kernel)
