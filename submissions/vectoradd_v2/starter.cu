//!POPCORN leaderboard vectoradd_v2
// One thread for each element.

#include <cuda_fp16.h>
#include <kettle/submission.h>

constexpr int block_size = 256;

__global__ void add(const __half* a, const __half* b, __half* sum, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < count) sum[i] = __hadd(a[i], b[i]);
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor output = call.tensor(2);
  const int64_t count = output.numel();
  add<<<count / block_size + 1, block_size>>>(
      call.tensor(0).data<__half>(), call.tensor(1).data<__half>(), output.data<__half>(), count);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
