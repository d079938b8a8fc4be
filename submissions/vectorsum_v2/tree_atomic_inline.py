#!POPCORN leaderboard vectorsum_v2
"""tree_atomic.cu's kernel through `load_inline`, whose build spends its time in torch's headers."""

import torch
from torch.utils.cpp_extension import load_inline

CUDA_SOURCE = """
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

torch::Tensor sum(torch::Tensor values) {
  const torch::Tensor total = torch::zeros({}, values.options());
  add_into<<<block_count, block_size>>>(total.data_ptr<float>(), values.data_ptr<float>(),
                                        values.numel());
  TORCH_CHECK(cudaGetLastError() == cudaSuccess, "the launch failed");
  return total;
}
"""

extension = load_inline(  # type: ignore[no-untyped-call]
    "tree_atomic", "torch::Tensor sum(torch::Tensor values);", CUDA_SOURCE, functions=["sum"]
)


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    total: torch.Tensor = extension.sum(data[0])
    return total
