//!POPCORN leaderboard histogram_v2
// The whole job takes nine microseconds, so it is one launch with one block on each SM. A kernel
// that only reads the bytes takes 95% of that. The rest is counting the last of them, and adding
// up the blocks' counts.
//
// - Each lane has its own column of counters in shared memory, all in its own bank. A warp's
//   atomics never conflict, whatever the data: 90% contention costs nothing.
// - One dot product picks a byte out of a word and turns it into its counter's address.
// - A warp counts slowly, so the warps' loads must arrive in turns. If each asked for all its
//   chunks at once, the last warp would be left to count five alone.
// - No branch lies around a load or a count. With one, ptxas puts all loads on one scoreboard, and
//   waiting for the oldest waits for the newest too. So a chunk past the end is counted 0 times.
// - Clearing the result would cost a launch. Instead block 0 does so first, and raises a flag that
//   the others look at while they wait for data.

#include <kettle/submission.h>

#include <algorithm>

constexpr int bins = 256;
constexpr int block_size = 1024;
constexpr int chunks_per_thread = 5;
constexpr int loads_ahead = 2;
// The flag is up by the time that this chunk has been counted.
constexpr int flag_chunk = 1;
// An H100's SMs. More blocks would queue at the result: each adds 9 ns.
constexpr int least_blocks = 132;

// Room for two means 32 registers. With more, ptxas hoists every load to the start.
#if __CUDA_ARCH__ == 900
constexpr int blocks_to_fit = 2;
#else
constexpr int blocks_to_fit = 1;
#endif

// A counter for each lane.
using Row = uint4[8];

// atomicAdd has no signed 64-bit form.
using Total = unsigned long long;

// `column` is the shared address of this lane's counter for bin 0.
__device__ void count_byte(unsigned column, unsigned word, int byte, unsigned weight) {
  const unsigned address = __dp4a(word, unsigned{sizeof(Row)} << (8 * byte), column);
  asm volatile("red.shared.add.u32 [%0], %1;" : : "r"(address), "r"(weight) : "memory");
}

__device__ void count_chunk(unsigned column, const uint4& chunk, unsigned weight) {
  const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
  for (int byte = 0; byte < 16; ++byte) count_byte(column, words[byte / 4], byte % 4, weight);
}

__device__ unsigned sum_of(const Row& row) {
  unsigned sum = 0;
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    const uint4 part = row[i ^ (threadIdx.x % 8)];  // Staggered, to keep to different banks.
    sum += part.x + part.y + part.z + part.w;
  }
  return sum;
}

// One warp calls this. `cleared` holds the number of the last call whose result has been cleared.
__device__ void clear(Total* result, unsigned* cleared, unsigned call) {
#pragma unroll
  for (int first = 0; first < bins; first += 32) result[first + threadIdx.x] = 0;
  __syncwarp();
  if (threadIdx.x > 0) return;
  asm volatile("st.release.gpu.u32 [%0], %1;" : : "l"(cleared), "r"(call) : "memory");
}

__device__ bool is_cleared(const unsigned* cleared, unsigned call) {
  unsigned seen = 0;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(cleared) : "memory");
  return seen == call;
}

__device__ void wait_until_cleared(const unsigned* cleared, unsigned call) {
  while (!is_cleared(cleared, call)) {
  }
}

__global__ void __launch_bounds__(block_size, blocks_to_fit)
    count_bytes(const uint4* chunks, unsigned chunk_count, unsigned odd_bytes, Total* result,
                unsigned* cleared, unsigned call) {
  __shared__ Row rows[bins];
  const unsigned first = (blockIdx.x * block_size) + threadIdx.x;
  if (first < 32) clear(result, cleared, call);

  uint4 loaded[chunks_per_thread];
  const auto place = [&](int i) { return first + (i * gridDim.x * block_size); };
  const auto load = [&](int i) {
    if (i >= chunks_per_thread) return;
    loaded[i] = place(i) < chunk_count ? __ldcs(&chunks[place(i)]) : uint4{};
  };
  load(0);
  __syncthreads();  // Only puts every warp's first load before any second one.
#pragma unroll
  for (int i = 1; i < loads_ahead; ++i) load(i);
#pragma unroll
  for (int i = 0; i < 8 * bins; i += block_size) {
    rows[(i + threadIdx.x) / 8][threadIdx.x % 8] = {};
  }
  __syncthreads();
  const unsigned column = __cvta_generic_to_shared(rows) + (threadIdx.x % 32 * 4);
#pragma unroll
  for (int i = 0; i < chunks_per_thread; ++i) {
    load(i + loads_ahead);
    count_chunk(column, loaded[i], place(i) < chunk_count);
    if (i != flag_chunk) continue;
    if (threadIdx.x == 0) wait_until_cleared(cleared, call);
    __syncwarp();
  }
  if (first < odd_bytes) {
    count_byte(column, reinterpret_cast<const uint8_t*>(chunks + chunk_count)[first], 0, 1);
  }
  __syncthreads();
  if (threadIdx.x < bins) atomicAdd(&result[threadIdx.x], sum_of(rows[threadIdx.x]));
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  static unsigned calls = 0;
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  kettle::require(input.numel() < int64_t{1} << 35, "the input must be under 32 GiB");
  const int64_t chunks = input.numel() / 16;
  constexpr int tile_size = block_size * chunks_per_thread;
  const int64_t blocks = std::max<int64_t>(least_blocks, (chunks + tile_size - 1) / tile_size);
  count_bytes<<<blocks, block_size>>>(static_cast<const uint4*>(input.data()), chunks,
                                      input.numel() % 16, static_cast<Total*>(output.data()),
                                      call.scratch<unsigned>(1), ++calls);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
