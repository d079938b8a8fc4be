//!POPCORN leaderboard histogram_v2
// The whole job takes about ten microseconds, so it is one launch with one block on each SM.
//
// - Each lane has its own column of counters in shared memory, all in its own bank. A warp's
//   atomics never conflict, whatever the data: 90% contention costs nothing.
// - The first loads are issued before the counters are cleared.
// - A memset would cost a launch. Instead a spare warp of block 0 clears the result, and the other
//   blocks' spare warps wait for that while their blocks count.

#include <kettle/submission.h>

constexpr int bins = 256;
constexpr int counting_threads = 992;
constexpr int block_size = counting_threads + 32;
constexpr int loads_per_thread = 3;
constexpr int blocks_per_sm = 1;

using Count = unsigned long long;
using Columns = unsigned[bins][32];

// `cleared` holds the number of the last call whose result has been cleared.
__device__ void wait_until_cleared(Count* result, volatile unsigned* cleared, unsigned call) {
  const int lane = threadIdx.x % 32;
  if (blockIdx.x == 0) {
    for (int bin = lane; bin < bins; bin += 32) result[bin] = 0;
    __threadfence();
    __syncwarp();
    if (lane == 0) *cleared = call;
  } else if (lane == 0) {
    while (*cleared != call) {
    }
    __threadfence();
  }
}

struct Batch {
  uint4 chunks[loads_per_thread];

  // Chunks `first`, `first + step` and so on, up to `end`.
  __device__ void load(const uint4* source, int64_t first, int step, int64_t end) {
#pragma unroll
    for (int i = 0; i < loads_per_thread; ++i) {
      if (first + (i * step) < end) chunks[i] = __ldcs(&source[first + (i * step)]);
    }
  }

  __device__ void count(Columns& columns, int64_t first, int step, int64_t end) const {
#pragma unroll
    for (int i = 0; i < loads_per_thread; ++i) {
      if (first + (i * step) >= end) return;
      const unsigned words[] = {chunks[i].x, chunks[i].y, chunks[i].z, chunks[i].w};
#pragma unroll
      for (int byte = 0; byte < 16; ++byte) {
        atomicAdd(&columns[(words[byte / 4] >> (byte % 4 * 8)) & 255][threadIdx.x % 32], 1);
      }
    }
  }
};

__global__ void __launch_bounds__(block_size, blocks_per_sm)
    count_bytes(const uint8_t* bytes, int64_t size, Count* result, unsigned* cleared,
                unsigned call) {
  __shared__ __align__(16) Columns columns;
  const bool is_counting = threadIdx.x < counting_threads;
  const auto* chunks = reinterpret_cast<const uint4*>(bytes);
  const int64_t end = size / 16;
  const int step = gridDim.x * counting_threads;
  int64_t first = (blockIdx.x * counting_threads) + threadIdx.x;

  Batch batch;
  if (is_counting) batch.load(chunks, first, step, end);
  for (int i = threadIdx.x; i < bins * 32 / 4; i += block_size)
    reinterpret_cast<uint4*>(columns)[i] = {};
  __syncthreads();

  if (is_counting) {
    if (first < size % 16) atomicAdd(&columns[bytes[(16 * end) + first]][first], 1);
    while (first < end) {
      batch.count(columns, first, step, end);
      first += loads_per_thread * step;
      batch.load(chunks, first, step, end);
    }
  } else {
    wait_until_cleared(result, cleared, call);
  }
  __syncthreads();

  if (threadIdx.x >= bins) return;
  const auto* row = reinterpret_cast<const uint4*>(columns[threadIdx.x]);
  unsigned total = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const uint4 part = row[(i + threadIdx.x) % 8];  // Staggered, to keep to different banks.
    total += part.x + part.y + part.z + part.w;
  }
  atomicAdd(&result[threadIdx.x], total);
}

int multiprocessor_count() {
  int device = 0;
  int count = 0;
  kettle::check(cudaGetDevice(&device));
  kettle::check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return count;
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  static const int blocks = blocks_per_sm * multiprocessor_count();
  static unsigned calls = 0;
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  // atomicAdd has no signed 64-bit form.
  count_bytes<<<blocks, block_size>>>(input.data<uint8_t>(), input.numel(),
                                      static_cast<Count*>(output.data()), call.scratch<unsigned>(1),
                                      ++calls);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
