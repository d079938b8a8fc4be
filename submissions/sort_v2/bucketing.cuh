// Sorts with two reads and two writes. The first pass deals the keys into buckets of about equal
// size, and the second sorts each bucket in shared memory.
//
// The survey's counts, added up, map a key to its rank, and so to its bucket. A bucket has room for
// 38% more than its share, which is over five deviations of the sample's error. So no pass is
// spent on counting.
#pragma once

#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

#include "block_sort.cuh"
#include "survey.cuh"

namespace bucketing {

constexpr int block_size = BlockSort::block_size;
constexpr int keys_per_thread = 24;
constexpr int tile_size = keys_per_thread * block_size;
constexpr int max_buckets = 4 * block_size;
constexpr int room = BlockSort::capacity;
constexpr int share = room * 100 / 138;
static_assert(tile_size <= room);

using Scan = cub::BlockScan<unsigned, block_size, cub::BLOCK_SCAN_WARP_SCANS>;

extern __shared__ uint4 memory[];

// Where a cell starts, and how far it reaches, in sixteenths of a bucket.
struct alignas(4) Slope {
  uint16_t start;
  uint16_t rise;
};

struct Plan {
  Slope slopes[cells];
  unsigned sizes[max_buckets];
  unsigned ends[max_buckets];
};

__device__ unsigned bucket_of(unsigned key, const Slope* slopes) {
  const Slope slope = slopes[key >> (32 - cell_bits)];
  return (slope.start + __umulhi(key << cell_bits, slope.rise)) / 16;
}

__global__ void __launch_bounds__(block_size)
    make_plan(const Survey* survey, int buckets, Plan* plan) {
  __shared__ Scan::TempStorage scan;
  constexpr int cells_per_thread = cells / block_size;
  const int first = threadIdx.x * cells_per_thread;
  unsigned counts[cells_per_thread];
  unsigned own = 0;
#pragma unroll
  for (int i = 0; i < cells_per_thread; ++i) own += counts[i] = survey->in_cell[first + i];
  unsigned before = 0;
  unsigned all = 0;
  Scan(scan).ExclusiveSum(own, before, all);
  const uint64_t scale = (((uint64_t{16} * buckets) - 1) << 32) / all;
#pragma unroll
  for (int i = 0; i < cells_per_thread; ++i) {
    const unsigned start = (before * scale) >> 32;
    before += counts[i];
    const unsigned end = (before * scale) >> 32;
    plan->slopes[first + i] = {static_cast<uint16_t>(start), static_cast<uint16_t>(end - start)};
  }
  reinterpret_cast<uint4*>(plan->sizes)[threadIdx.x] = {};
}

// A thread's value `i` is number `threadIdx.x + i * block_size` of the `size`.
template <int count>
__device__ void load(const unsigned* source, int size, unsigned (&own)[count]) {
#pragma unroll
  for (int i = 0; i < count; ++i) {
    const int index = threadIdx.x + (i * block_size);
    own[i] = index < size ? __ldcs(&source[index]) : 0;
  }
}

// A tile is put in order of buckets here first, so that each bucket's keys leave together.
struct Dealer {
  Slope slopes[cells];
  unsigned keys[tile_size];
  alignas(16) unsigned counts[max_buckets];
  alignas(16) unsigned starts[max_buckets];
  // From a place in `keys` to one among the buckets.
  alignas(16) unsigned shifts[max_buckets];
  Scan::TempStorage scan;

  // Each thread claims room in four buckets, and clears their counts. Returns false if one is full.
  __device__ bool claim_room(unsigned* sizes) {
    const uint4 count = reinterpret_cast<uint4*>(counts)[threadIdx.x];
    reinterpret_cast<uint4*>(counts)[threadIdx.x] = {};
    auto* pairs = reinterpret_cast<unsigned long long*>(sizes) + (2 * threadIdx.x);
    const uint64_t low = atomicAdd(pairs, count.x | (uint64_t{count.y} << 32));
    const uint64_t high = atomicAdd(pairs + 1, count.z | (uint64_t{count.w} << 32));
    unsigned next = 0;
    Scan(scan).ExclusiveSum(count.x + count.y + count.z + count.w, next);
    const uint4 start = {next, next + count.x, next + count.x + count.y,
                         next + count.x + count.y + count.z};
    reinterpret_cast<uint4*>(starts)[threadIdx.x] = start;

    bool fits = true;
    const auto shift = [&](int i, unsigned taken, unsigned wanted, unsigned place) {
      fits &= taken + wanted <= room;
      return (((4 * threadIdx.x) + i) * room) + taken - place;
    };
    reinterpret_cast<uint4*>(shifts)[threadIdx.x] = {
        shift(0, low, count.x, start.x), shift(1, low >> 32, count.y, start.y),
        shift(2, high, count.z, start.z), shift(3, high >> 32, count.w, start.w)};
    return fits;
  }
};

__global__ void __launch_bounds__(block_size)
    deal(const unsigned* values, int count, Plan* plan, unsigned* buckets, unsigned* is_full) {
  auto& dealer = reinterpret_cast<Dealer&>(memory);
  int first = blockIdx.x * tile_size;
  unsigned keys[keys_per_thread];
  load(values + first, count - first, keys);
  for (int i = threadIdx.x; i < cells; i += block_size) dealer.slopes[i] = plan->slopes[i];
  for (int i = threadIdx.x; i < max_buckets; i += block_size) dealer.counts[i] = 0;
  __syncthreads();

  while (first < count) {
    const int left = count - first - static_cast<int>(threadIdx.x);
    // A key's bucket, and its rank among this tile's keys for that bucket.
    unsigned places[keys_per_thread];
#pragma unroll
    for (int i = 0; i < keys_per_thread; ++i) {
      keys[i] = key_of(__uint_as_float(keys[i]));
      const unsigned bucket = bucket_of(keys[i], dealer.slopes);
      places[i] = (bucket << 16) + atomicAdd(&dealer.counts[bucket], i * block_size < left ? 1 : 0);
    }
    __syncthreads();
    if (!__syncthreads_and(dealer.claim_room(plan->sizes))) {
      *is_full = 1;
      return;
    }
#pragma unroll
    for (int i = 0; i < keys_per_thread; ++i) {
      const unsigned place = dealer.starts[places[i] >> 16] + (places[i] & 0xffff);
      if (i * block_size < left) dealer.keys[place] = keys[i];
    }
    first += gridDim.x * tile_size;
    load(values + first, count - first, keys);
    __syncthreads();
#pragma unroll 8
    for (int i = threadIdx.x; i < min(tile_size, left + static_cast<int>(threadIdx.x));
         i += block_size) {
      const unsigned key = dealer.keys[i];
      buckets[dealer.shifts[bucket_of(key, dealer.slopes)] + i] = key;
    }
  }
}

__global__ void __launch_bounds__(block_size)
    sort_buckets(const unsigned* buckets, int count, const Plan* plan, const unsigned* is_full,
                 float* sorted) {
  auto& block = reinterpret_cast<BlockSort&>(memory);
  if (*is_full) return;
  const auto size_of = [&](int bucket) { return bucket < count ? plan->sizes[bucket] : 0; };
  unsigned keys[BlockSort::keys_per_thread];
  int size = size_of(blockIdx.x);
  load(buckets + (blockIdx.x * room), size, keys);
  for (int bucket = blockIdx.x; bucket < count; bucket += gridDim.x) {
    const int start = plan->ends[bucket] - size;
    const int next_size = size_of(bucket + gridDim.x);
    block.sort(keys, size);
    load(buckets + ((bucket + gridDim.x) * room), next_size, keys);
    // A warp's stores start on a cache line.
#pragma unroll 4
    for (int i = static_cast<int>(threadIdx.x) - (start % 32); i < size; i += block_size) {
      if (i >= 0) __stcs(&sorted[start + i], value_of(block[i]));
    }
    size = next_size;
  }
}

bool suits(const Job& job) {
  return tiles_of(job.count, share) <= max_buckets &&
         device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >=
             std::max(sizeof(Dealer), sizeof(BlockSort));
}

// Returns false if a bucket overflowed, as it does when one value is very common.
bool sort(kettle::Call& call, const Job& job, Survey* survey) {
  const int count = tiles_of(job.count, share);
  auto* plan = call.scratch<Plan>(1, small_slot);
  make_plan<<<1, block_size>>>(survey, count, plan);

  auto* buckets = call.scratch<unsigned>(int64_t{count} * room, large_slot);
  const int blocks = std::min(count, device_attribute(cudaDevAttrMultiProcessorCount));
  allow_shared_memory(deal, sizeof(Dealer));
  deal<<<blocks, block_size, sizeof(Dealer)>>>(reinterpret_cast<const unsigned*>(job.values),
                                               job.count, plan, buckets, &survey->is_misleading);
  return !read_back(&survey->is_misleading, [&] {
    run_cub(call, [&](void* memory, size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(memory, bytes, plan->sizes, plan->ends, count);
    });
    allow_shared_memory(sort_buckets, sizeof(BlockSort));
    sort_buckets<<<blocks, block_size, sizeof(BlockSort)>>>(buckets, count, plan,
                                                            &survey->is_misleading, job.sorted);
  });
}

}  // namespace bucketing
