#pragma once

// A prefix sum over a block of 1024 threads. CUB's has each thread add up all 32 warps' totals.
class BlockSum {
 public:
  struct Sums {
    unsigned before;
    unsigned all;
  };

  // Every thread calls this, and the block must synchronise before it does so again.
  __device__ Sums scan(unsigned own) {
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp = threadIdx.x / 32;
    unsigned sum = own;
#pragma unroll
    for (unsigned reach = 1; reach < 32; reach *= 2) {
      const unsigned earlier = __shfl_up_sync(~0U, sum, reach);
      if (lane >= reach) sum += earlier;
    }
    if (lane == 31) of_warps_[warp] = sum;
    __syncthreads();
    const unsigned total = of_warps_[lane];
    return {__reduce_add_sync(~0U, lane < warp ? total : 0) + sum - own,
            __reduce_add_sync(~0U, total)};
  }

 private:
  unsigned of_warps_[32];
};
