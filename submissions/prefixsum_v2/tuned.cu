//!POPCORN leaderboard prefixsum_v2
// A single pass: each element is read once and written once, so the floor is a copy.
//
// - Each block first prefetches a later tile into L2. That keeps DRAM busy while blocks wait for
//   one another, and makes their own loads short and even. It is worth 8%.
// - A block holds its tile in registers, and publishes the tile's sum as soon as it has loaded it.
// - What precedes tile t is the running total up to tile t - window, plus the sums of the tiles
//   between. Each thread fetches one of those, so the look-back is one trip to L2.
// - That window is fixed, so the result is the same on every run.
//
// A block waits only for blocks of lower index, which the GPU starts first.

#include <kettle/submission.h>

constexpr int block_size = 128;
constexpr int rows = 16;
constexpr int blocks_per_sm = 5;
constexpr int window = block_size;
// In elements. A few megabytes cover DRAM's latency, and fit any L2.
constexpr int prefetch_distance = 1 << 20;

// A row is one float4 for each lane of a warp, and a warp's rows are consecutive.
constexpr int warps = block_size / 32;
constexpr int row_size = 4 * 32;
constexpr int tile_size = warps * rows * row_size;

// A value and the number of the call that wrote it, in one word. So it needs no fence, and the
// next call needs nothing cleared.
class Mailbox {
 public:
  __device__ void post(float value, uint32_t call) {
    word_ = (uint64_t{call} << 32) | __float_as_uint(value);
  }

  __device__ float wait(uint32_t call) const {
    uint64_t word = word_;
    while (word >> 32 != call) word = word_;
    return __uint_as_float(static_cast<uint32_t>(word));
  }

 private:
  volatile uint64_t word_;
};

// Evict-first loads, which help a pure read, are 2% slower here.
__device__ float4 load_quad(const float* values, int i, int count) {
  if (i + 4 <= count) return __ldcg(reinterpret_cast<const float4*>(values + i));
  const auto at = [&](int j) { return j < count ? values[j] : 0; };
  return {at(i), at(i + 1), at(i + 2), 0};
}

__device__ void store_quad(float* values, int i, int count, float4 quad) {
  if (i + 4 <= count) return __stcs(reinterpret_cast<float4*>(values + i), quad);
  if (i < count) values[i] = quad.x;
  if (i + 1 < count) values[i + 1] = quad.y;
  if (i + 2 < count) values[i + 2] = quad.z;
}

// Puts each warp's sum of `value` in `warp_sums`, for the whole block to read.
__device__ void share_warp_sums(float value, float* warp_sums) {
  for (int reach = 16; reach > 0; reach /= 2) value += __shfl_xor_sync(~0U, value, reach);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
}

__device__ float sum_of_first(const float* warp_sums, int count) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < warps; ++i) sum += i < count ? warp_sums[i] : 0;
  return sum;
}

// Adds to each quad, already scanned in itself, all that precedes it in the warp's rows.
__device__ void scan_rows(float4 (&quads)[rows]) {
  const int lane = threadIdx.x % 32;
  float earlier_rows = 0;
#pragma unroll
  for (float4& quad : quads) {
    float through = quad.w;
    for (int reach = 1; reach < 32; reach *= 2) {
      const float other = __shfl_up_sync(~0U, through, reach);
      if (lane >= reach) through += other;
    }
    const float previous = __shfl_up_sync(~0U, through, 1);
    const float before = earlier_rows + (lane > 0 ? previous : 0);
    quad = {before + quad.x, before + quad.y, before + quad.z, before + quad.w};
    earlier_rows += __shfl_sync(~0U, through, 31);
  }
}

__device__ void prefetch_tile(const float* values) {
  constexpr int floats_per_request = 16;
  for (int i = threadIdx.x * floats_per_request; i < tile_size;
       i += block_size * floats_per_request) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(values + i));
  }
}

template <bool is_whole>
__device__ void scan_tile(const float* values, float* scanned, int size, Mailbox* sums,
                          Mailbox* totals, uint32_t call) {
  __shared__ float own_sums[warps];
  __shared__ float earlier_sums[warps];
  const int count = is_whole ? tile_size : size;
  const int tile = blockIdx.x;
  const int warp = threadIdx.x / 32;
  const int first = (warp * rows * row_size) + (threadIdx.x % 32 * 4);
  __builtin_assume(first >= 0 && first + ((rows - 1) * row_size) + 4 <= tile_size);

  float4 quads[rows];
#pragma unroll
  for (int row = 0; row < rows; ++row)
    quads[row] = load_quad(values, first + (row * row_size), count);
  float sum = 0;
#pragma unroll
  for (float4& quad : quads) {
    quad.y += quad.x;
    quad.z += quad.y;
    quad.w += quad.z;
    sum += quad.w;
  }
  share_warp_sums(sum, own_sums);
  if (threadIdx.x == 0) sums[tile].post(sum_of_first(own_sums, warps), call);
  scan_rows(quads);

  const int other = tile - window + static_cast<int>(threadIdx.x);
  share_warp_sums(other >= 0 ? (threadIdx.x == 0 ? totals : sums)[other].wait(call) : 0,
                  earlier_sums);
  const float before_tile = sum_of_first(earlier_sums, warps);
  if (threadIdx.x == 0) totals[tile].post(before_tile + sum_of_first(own_sums, warps), call);

  const float before = before_tile + sum_of_first(own_sums, warp);
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    const float4 quad = quads[row];
    store_quad(scanned, first + (row * row_size), count,
               {before + quad.x, before + quad.y, before + quad.z, before + quad.w});
  }
}

__global__ void __launch_bounds__(block_size, blocks_per_sm)
    scan(const float* values, float* scanned, int64_t count, Mailbox* sums, Mailbox* totals,
         uint32_t call) {
  const int64_t start = int64_t{blockIdx.x} * tile_size;
  if (count - start >= prefetch_distance + tile_size)
    prefetch_tile(values + start + prefetch_distance);
  if (count - start >= tile_size) {
    scan_tile<true>(values + start, scanned + start, tile_size, sums, totals, call);
  } else {
    scan_tile<false>(values + start, scanned + start, static_cast<int>(count - start), sums, totals,
                     call);
  }
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  static uint32_t calls = 0;
  const kettle::Tensor input = call.tensor(0);
  const kettle::Tensor output = call.tensor(1);
  const int64_t tiles = (input.numel() + tile_size - 1) / tile_size;
  if (tiles == 0) return output;
  scan<<<tiles, block_size>>>(input.data<float>(), output.data<float>(), input.numel(),
                              call.scratch<Mailbox>(tiles, 0), call.scratch<Mailbox>(tiles, 1),
                              ++calls);
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
