//!POPCORN leaderboard histogram_v2
// The whole job takes about ten microseconds, so it is one launch with one block on each SM. A
// kernel that only reads the bytes takes nine tenths of that, and most of the rest is the counting.
//
// - Each lane has its own column of counters in shared memory, all in its own bank. A warp's
//   atomics never conflict, whatever the data: 90% contention costs nothing.
// - A bin's row is 256 bytes long, so one byte permutation turns an input byte into its address.
// - The first loads are issued before the counters are cleared.
// - Clearing the result would cost a launch. Instead block 0 does so first, and raises a flag that
//   the others look at once they have counted.

#include <kettle/submission.h>

constexpr int bins = 256;
constexpr int block_size = 1024;
constexpr int loads_in_flight = 2;

// Only the first half is used: a counter for each lane.
using Row = uint4[16];
extern __shared__ Row rows[];

// atomicAdd has no signed 64-bit form.
using Total = unsigned long long;

__device__ void count_byte(unsigned word, int byte) {
  const unsigned offset = __byte_perm(word, threadIdx.x % 32 * 4, 0x5504 + (16 * byte));
  atomicAdd(reinterpret_cast<unsigned*>(reinterpret_cast<char*>(rows) + offset), 1);
}

__device__ void count_chunk(const uint4& chunk) {
  const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
  for (int byte = 0; byte < 16; ++byte) count_byte(words[byte / 4], byte % 4);
}

__device__ unsigned sum_of_row(int bin) {
  unsigned sum = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const uint4 part = rows[bin][(i + bin) % 8];  // Staggered, to keep to different banks.
    sum += part.x + part.y + part.z + part.w;
  }
  return sum;
}

// One warp calls this. `cleared` holds the number of the last call whose result has been cleared.
__device__ void clear(Total* result, unsigned* cleared, unsigned call) {
  for (int bin = threadIdx.x; bin < bins; bin += 32) result[bin] = 0;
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

__global__ void __launch_bounds__(block_size)
    count_bytes(const uint8_t* bytes, int64_t size, Total* result, unsigned* cleared,
                unsigned call) {
  const auto* chunks = reinterpret_cast<const uint4*>(bytes);
  const unsigned end = size / 16;
  const unsigned step = gridDim.x * block_size;
  unsigned next = (blockIdx.x * block_size) + threadIdx.x;
  if (next < 32) clear(result, cleared, call);

  uint4 loaded[loads_in_flight];
#pragma unroll
  for (int i = 0; i < loads_in_flight; ++i) {
    if (next + (i * step) < end) loaded[i] = __ldcs(&chunks[next + (i * step)]);
  }
#pragma unroll
  for (int i = 0; i < 8 * bins; i += block_size) {
    rows[(i + threadIdx.x) / 8][threadIdx.x % 8] = {};
  }
  __syncthreads();

  while (next < end) {
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i, next += step) {
      if (next >= end) break;
      const uint4 chunk = loaded[i];
      const unsigned later = next + (loads_in_flight * step);
      if (later < end) loaded[i] = __ldcs(&chunks[later]);
      count_chunk(chunk);
    }
  }
  if (blockIdx.x == 0 && threadIdx.x < size % 16) count_byte(bytes[size - 1 - threadIdx.x], 0);
  if (threadIdx.x == block_size - 1) wait_until_cleared(cleared, call);
  __syncthreads();
  if (threadIdx.x < bins) atomicAdd(&result[threadIdx.x], sum_of_row(threadIdx.x));
}

// Returns how many blocks to launch.
int prepare() {
  int device = 0;
  int multiprocessors = 0;
  kettle::check(cudaGetDevice(&device));
  kettle::check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  kettle::check(cudaFuncSetAttribute(count_bytes, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     bins * sizeof(Row)));
  return multiprocessors;
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  static const int blocks = prepare();
  static unsigned calls = 0;
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  kettle::require(input.numel() < int64_t{1} << 35, "the input must be under 32 GiB");
  count_bytes<<<blocks, block_size, bins * sizeof(Row)>>>(input.data<uint8_t>(), input.numel(),
                                                          static_cast<Total*>(output.data()),
                                                          call.scratch<unsigned>(1), ++calls);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
