#include "worker/tasks/built_in/scale_and_sum.h"

namespace kettle {
namespace {

constexpr int block_size = 256;
constexpr int warp_size = 32;

__global__ void scale_and_sum_kernel(float* values, std::int64_t count, const float* scale,
                                     const float* offset, double* partial_sums) {
  double sum = 0;
  const auto update = [&sum, factor = *scale, term = *offset](float value) {
    value = __fadd_rn(__fmul_rn(value, factor), term);
    sum += value;
    return value;
  };
  auto* quads = reinterpret_cast<float4*>(values);
  const std::int64_t thread = (blockIdx.x * block_size) + threadIdx.x;
  for (std::int64_t i = thread; i < count / 4; i += partial_sum_count * block_size) {
    const float4 quad = quads[i];
    quads[i] = {update(quad.x), update(quad.y), update(quad.z), update(quad.w)};
  }
  if (thread < count % 4) values[count - 1 - thread] = update(values[count - 1 - thread]);

  __shared__ double warp_sums[block_size / warp_size];
  for (int reach = warp_size / 2; reach > 0; reach /= 2) sum += __shfl_down_sync(~0U, sum, reach);
  if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < block_size / warp_size; ++warp) sum += warp_sums[warp];
  partial_sums[blockIdx.x] = sum;
}

}  // namespace

bool scale_and_sum(float* values, std::int64_t count, const float* scale, const float* offset,
                   double* partial_sums, void* queue) {
  scale_and_sum_kernel<<<partial_sum_count, block_size, 0, static_cast<cudaStream_t>(queue)>>>(
      values, count, scale, offset, partial_sums);
  return cudaGetLastError() == cudaSuccess;
}

}  // namespace kettle
