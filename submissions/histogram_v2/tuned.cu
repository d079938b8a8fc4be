//!POPCORN leaderboard histogram_v2
// The whole job takes nine microseconds, so it is one launch with one block on each SM. A kernel
// that only reads the bytes takes 96% of that. Most of the rest is adding up the counts.
//
// - Each lane has its own column of counters in shared memory, all in its own bank. A warp's
//   atomics never conflict, whatever the data: 90% contention costs nothing.
// - Two bins share a word, which halves what is read once the last bytes have arrived. One dot
//   product turns a byte into its word's address, and another into what to add there.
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
constexpr int chunk_size = sizeof(uint4);
constexpr int chunks_per_thread = 5;
constexpr int tile_size = block_size * chunks_per_thread * chunk_size;
// Offsets have 32 bits. What lies beyond this is counted slowly.
constexpr int64_t most_bytes = int64_t{1} << 31;
constexpr int loads_ahead = 3;
// The flag is up by the time that this chunk has been counted.
constexpr int flag_chunk = 1;
// Nearly an H100's SMs. More blocks would queue at the result: each adds 9 ns.
constexpr int least_blocks = 128;
// Percent. The rest is L1, where loads wait for their data.
constexpr int shared_carveout = 15;

// Room for two means 32 registers. With more, ptxas hoists every load to the start.
#if __CUDA_ARCH__ == 900
constexpr int blocks_to_fit = 2;
#else
constexpr int blocks_to_fit = 1;
#endif

// A word for each lane. An even bin is its low half, and the next bin its high half.
using Row = uint4[8];
static_assert(tile_size / 2 < 1 << 16, "half a row's sum must fit");

// atomicAdd has no signed 64-bit form.
using Total = unsigned long long;

// Zeros if it is not wanted. Given the same in C++, ptxas delays the loads that follow the first.
__device__ uint4 load_if(bool is_wanted, const uint8_t* address) {
  uint4 chunk = {};
  asm volatile(
      "{ .reg .pred wanted;"
      "  setp.ne.u32 wanted, %5, 0;"
      "  @wanted ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4]; }"
      : "+r"(chunk.x), "+r"(chunk.y), "+r"(chunk.z), "+r"(chunk.w)
      : "l"(address), "r"(unsigned{is_wanted})
      : "memory");
  return chunk;
}

// `column` is the shared address of this lane's word in row 0. A `weight` of 0 needs a word of 0.
__device__ void count_byte(unsigned column, unsigned word, int byte, unsigned weight) {
  const unsigned even = word & 0xfefefefe;
  const unsigned address = __dp4a(even, unsigned{sizeof(Row) / 2} << (8 * byte), column);
  const unsigned odd = word & 0x01010101;
  const unsigned if_odd = 0xffffU << (16 * (byte % 2));  // Turns a 1 into 1 << 16.
  const unsigned step = byte < 2 ? __dp2a_lo(if_odd, odd, weight) : __dp2a_hi(if_odd, odd, weight);
  asm volatile("red.shared.add.u32 [%0], %1;" : : "r"(address), "r"(step) : "memory");
}

__device__ void count_chunk(unsigned column, const uint4& chunk, unsigned weight) {
  const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
  for (int byte = 0; byte < 16; ++byte) count_byte(column, words[byte / 4], byte % 4, weight);
}

// The count of this thread's bin. It and its neighbour each add up half of their row.
__device__ unsigned sum_of(const Row& row) {
  const unsigned half = threadIdx.x % 2;
  unsigned own = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    const uint4 part = row[((4 * half) + i) ^ (threadIdx.x / 2 % 4)];  // In different banks.
    own += part.x + part.y + part.z + part.w;
  }
  const unsigned other = __shfl_xor_sync(~0U, own, 1);
  return half ? (own >> 16) + (other >> 16) : (own & 0xffff) + (other & 0xffff);
}

// One warp calls this. `cleared` holds the number of the last call whose result has been cleared.
__device__ void clear(Total* result, unsigned* cleared, unsigned call) {
  const unsigned lane = threadIdx.x % 32;
#pragma unroll
  for (int first = 0; first < bins; first += 32) result[first + lane] = 0;
  __syncwarp();
  if (lane > 0) return;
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

// Each block counts `share` bytes. Rewordings that look equal move ptxas's schedule, and the time
// by 0.2 µs, so time any edit with `kettle compare --ranked`.
__global__ void __launch_bounds__(block_size, blocks_to_fit)
    count_chunks(const uint8_t* bytes, unsigned size, unsigned share, Total* result,
                 unsigned* cleared, unsigned call) {
  __shared__ Row rows[bins / 2];
  const unsigned thread = threadIdx.x;
  const unsigned lane = thread % 32;
  if (blockIdx.x == 0 && thread / 32 == 0) clear(result, cleared, call);

  const unsigned start = blockIdx.x * share;
  const unsigned end = min(size, start + share);
  unsigned places[chunks_per_thread];
  bool is_inside[chunks_per_thread];
#pragma unroll
  for (int i = 0; i < chunks_per_thread; ++i) {
    places[i] = start + (i * block_size * chunk_size) + (thread * chunk_size);
    is_inside[i] = places[i] < end;
  }
  uint4 loaded[chunks_per_thread];
  const auto load = [&](int i) {
    if (i < chunks_per_thread) loaded[i] = load_if(is_inside[i], bytes + places[i]);
  };
  load(0);
  __syncthreads();  // Only puts every warp's first load before any second one.
#pragma unroll
  for (int i = 1; i < loads_ahead; ++i) load(i);
  static_assert(sizeof rows == block_size * sizeof(uint4));
  rows[thread / 8][thread % 8] = {};
  __syncthreads();
  const unsigned column = static_cast<unsigned>(__cvta_generic_to_shared(rows)) + (lane * 4);
#pragma unroll
  for (int i = 0; i < chunks_per_thread; ++i) {
    load(i + loads_ahead);
    count_chunk(column, loaded[i], is_inside[i]);
    if (i != flag_chunk) continue;
    if (thread == 0) wait_until_cleared(cleared, call);
    __syncwarp();
  }
  __syncthreads();
  if (thread >= bins) return;
  const unsigned bin = thread % bins;
  const unsigned count = sum_of(rows[bin / 2]);
  atomicAdd(&result[bin], count);
}

// For what is left over, which on the board is nothing.
__global__ void count_singly(const uint8_t* bytes, int64_t size, Total* result) {
  const int64_t i = (int64_t{blockIdx.x} * block_size) + threadIdx.x;
  if (i < size) atomicAdd(&result[bytes[i]], 1);
}

int64_t parts_of(int64_t size, int64_t part) {
  return (size + part - 1) / part;
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  static unsigned calls = 0;
  if (calls == 0) {
    kettle::check(cudaFuncSetAttribute(count_chunks, cudaFuncAttributePreferredSharedMemoryCarveout,
                                       shared_carveout));
  }
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  const auto* bytes = input.data<uint8_t>();
  auto* result = static_cast<Total*>(output.data());
  const int64_t size = std::min(input.numel() / chunk_size * chunk_size, most_bytes);
  const int64_t blocks = std::max<int64_t>(least_blocks, parts_of(size, tile_size));
  // Whole warps' worth, so that each warp's load is aligned.
  const int64_t share = parts_of(size, blocks * 32 * chunk_size) * 32 * chunk_size;
  count_chunks<<<blocks, block_size>>>(bytes, size, share, result, call.scratch<unsigned>(1),
                                       ++calls);
  if (const int64_t left = input.numel() - size; left > 0) {
    count_singly<<<parts_of(left, block_size), block_size>>>(bytes + size, left, result);
  }
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
