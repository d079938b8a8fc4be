//!POPCORN leaderboard sort_v2
// Looks at the data, and then picks the sort.
//
// A first pass finds the least and greatest key. If fewer floats lie between them than half the
// input's length, values must repeat, and counting beats moving them: one more read and one write,
// where a radix sort makes four of each. Any other input goes to CUB's radix sort.
//
// Each block counts in shared memory the keys near its own tile's least, and sends only the rest
// straight to global memory. So counting is fastest where neighbours have similar values.

#include <kettle/submission.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

constexpr int block_size = 512;
constexpr int input_tile = 1 << 16;
constexpr int window = 20 << 10;
constexpr int output_tile = 4 * 4 * block_size;

enum Slot : uint8_t { range_slot, tile_slot, table_slot, start_slot, cub_slot };

// Keys are in the order of their floats. As in torch, every NaN comes last.
constexpr unsigned nan_key = ~0U;

__device__ unsigned key_of(float value) {
  const unsigned bits = __float_as_uint(value);
  return isnan(value) ? nan_key : bits ^ (bits >> 31 ? ~0U : 1U << 31);
}

__device__ float value_of(unsigned key) {
  return __uint_as_float(key ^ (key >> 31 ? 1U << 31 : ~0U));
}

template <typename Visit>
__device__ void for_each_key_in_tile(const float* values, int64_t count, Visit visit) {
  const int64_t start = int64_t{blockIdx.x} * input_tile;
  if (count - start < input_tile) {
    for (int64_t i = start + threadIdx.x; i < count; i += block_size) visit(key_of(values[i]));
    return;
  }
  constexpr int in_flight = 8;
  const auto* quads = reinterpret_cast<const float4*>(values + start) + threadIdx.x;
  for (int first = 0; first < input_tile / 4; first += in_flight * block_size) {
    float4 loaded[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) loaded[i] = __ldcs(&quads[first + (i * block_size)]);
#pragma unroll
    for (const float4& quad : loaded) {
      visit(key_of(quad.x));
      visit(key_of(quad.y));
      visit(key_of(quad.z));
      visit(key_of(quad.w));
    }
  }
}

// Both fields only grow, so a range starts out as zeros.
struct Range {
  unsigned inverted_least;
  unsigned greatest;

  __host__ __device__ unsigned least() const { return ~inverted_least; }

  __device__ void include(const Range& other) {
    atomicMax(&inverted_least, other.inverted_least);
    atomicMax(&greatest, other.greatest);
  }
};

__global__ void find_ranges(const float* values, int64_t count, Range* of_tiles, Range* of_all) {
  __shared__ Range tile;
  if (threadIdx.x == 0) tile = {};
  __syncthreads();
  Range own = {};
  for_each_key_in_tile(values, count, [&](unsigned key) {
    own = {max(own.inverted_least, ~key), max(own.greatest, key)};
  });
  own = {__reduce_max_sync(~0U, own.inverted_least), __reduce_max_sync(~0U, own.greatest)};
  if (threadIdx.x % 32 == 0) tile.include(own);
  __syncthreads();
  if (threadIdx.x > 0) return;
  of_tiles[blockIdx.x] = tile;
  of_all->include(tile);
}

// `table` has an entry for each key from `least` on.
__global__ void count_keys(const float* values, int64_t count, const Range* of_tiles,
                           unsigned least, unsigned* table) {
  extern __shared__ unsigned nearby[];
  const Range tile = of_tiles[blockIdx.x];
  const unsigned span = tile.greatest - tile.least() + 1;
  const unsigned size = min(span, window);
  const unsigned base = tile.least() + ((span - size) / 2);
  for (unsigned i = threadIdx.x; i < size; i += block_size) nearby[i] = 0;
  __syncthreads();
  for_each_key_in_tile(values, count, [&](unsigned key) {
    if (key - base < size) {
      atomicAdd(&nearby[key - base], 1);
    } else {
      atomicAdd(&table[key - least], 1);
    }
  });
  __syncthreads();
  for (unsigned i = threadIdx.x; i < size; i += block_size) {
    if (nearby[i] > 0) atomicAdd(&table[base - least + i], nearby[i]);
  }
}

// The entry from `low` to `high` whose run holds `position`. `ends` says where each run ends.
__device__ unsigned find_run(const unsigned* ends, unsigned low, unsigned high, int64_t position) {
  while (low < high) {
    const unsigned middle = low + ((high - low) / 2);
    if (ends[middle] > position) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

__global__ void find_first_runs(const unsigned* ends, unsigned span, unsigned* first_runs,
                                int tiles) {
  const int64_t tile = (blockIdx.x * block_size) + threadIdx.x;
  if (tile <= tiles) first_runs[tile] = find_run(ends, 0, span - 1, tile * output_tile);
}

// Work is shared out by output position, so one long run costs no more than many short ones.
__global__ void write_runs(const unsigned* ends, const unsigned* first_runs, unsigned least,
                           float* sorted, int64_t count) {
  const int64_t start = int64_t{blockIdx.x} * output_tile;
  const int64_t end = min(start + output_tile, count);
  const unsigned last_run = first_runs[blockIdx.x + 1];
  unsigned run = first_runs[blockIdx.x];
  for (int64_t first = start + (4 * threadIdx.x); first < end; first += 4 * block_size) {
    float quad[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (run < last_run && ends[run] <= first + i) ++run;  // Most often it is the next.
      if (ends[run] <= first + i) run = find_run(ends, run, last_run, first + i);
      quad[i] = value_of(least + run);
    }
    if (first + 4 <= end) {
      __stcs(reinterpret_cast<float4*>(sorted + first), float4{quad[0], quad[1], quad[2], quad[3]});
    } else {
#pragma unroll
      for (int i = 0; i < 3; ++i) {
        if (first + i < end) sorted[first + i] = quad[i];
      }
    }
  }
}

// CUB would put a NaN with its sign bit set first.
__global__ void unify_nans(const float* values, float* unified, int64_t count) {
  const int64_t i = (int64_t{blockIdx.x} * block_size) + threadIdx.x;
  if (i < count) unified[i] = value_of(key_of(values[i]));
}

int tiles_of(int64_t count, int tile) {
  return static_cast<int>((count + tile - 1) / tile);
}

// A CUB algorithm is called twice: first only to size its working memory.
template <typename Algorithm>
void run_cub(kettle::Call& call, Algorithm algorithm) {
  size_t bytes = 0;
  kettle::check(algorithm(nullptr, bytes));
  kettle::check(algorithm(call.scratch<char>(bytes, cub_slot), bytes));
}

void sort_by_counting(kettle::Call& call, const float* values, float* sorted, int64_t count,
                      const Range* of_tiles, const Range& range) {
  const unsigned span = range.greatest - range.least() + 1;
  auto* table = call.scratch<unsigned>(count / 2, table_slot);
  kettle::check(cudaMemsetAsync(table, 0, span * sizeof *table));
  constexpr int window_bytes = window * sizeof(unsigned);
  kettle::check(
      cudaFuncSetAttribute(count_keys, cudaFuncAttributeMaxDynamicSharedMemorySize, window_bytes));
  count_keys<<<tiles_of(count, input_tile), block_size, window_bytes>>>(values, count, of_tiles,
                                                                        range.least(), table);
  run_cub(call, [&](void* memory, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(memory, bytes, table, span);
  });

  const int tiles = tiles_of(count, output_tile);
  auto* first_runs = call.scratch<unsigned>(tiles + 1, start_slot);
  find_first_runs<<<tiles_of(tiles + 1, block_size), block_size>>>(table, span, first_runs, tiles);
  write_runs<<<tiles, block_size>>>(table, first_runs, range.least(), sorted, count);
}

void sort_by_radix(kettle::Call& call, const float* values, float* sorted, int64_t count,
                   bool has_nan) {
  if (has_nan) {
    auto* unified = call.scratch<float>(count, table_slot);
    unify_nans<<<tiles_of(count, block_size), block_size>>>(values, unified, count);
    values = unified;
  }
  run_cub(call, [&](void* memory, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, values, sorted, count);
  });
}

kettle::Tensor custom_kernel(kettle::Call& call) {
  const kettle::Tensor output = call.tensor(1);
  const float* values = call.tensor(0).data<float>();
  const int64_t count = output.numel();
  if (count == 0) return output;

  const int tiles = tiles_of(count, input_tile);
  auto* of_tiles = call.scratch<Range>(tiles, tile_slot);
  auto* of_all = call.scratch<Range>(1, range_slot);
  find_ranges<<<tiles, block_size>>>(values, count, of_tiles, of_all);
  Range range = {};
  kettle::check(cudaMemcpy(&range, of_all, sizeof range, cudaMemcpyDeviceToHost));

  if (range.greatest - range.least() < count / 2 && count <= UINT32_MAX) {
    sort_by_counting(call, values, output.data<float>(), count, of_tiles, range);
  } else {
    sort_by_radix(call, values, output.data<float>(), count, range.greatest == nan_key);
  }
  // For the next call. Here the GPU is busy; at the start it would be waiting for this.
  kettle::check(cudaMemsetAsync(of_all, 0, sizeof *of_all));
  return output;
}

KETTLE_SUBMISSION(custom_kernel)
