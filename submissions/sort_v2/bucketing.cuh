// Sorts with two reads and two writes. The first pass puts each tile in order of buckets, which are
// of about equal size. The second gathers a bucket from every tile, and sorts it in shared memory.
//
// A tile has only about 8 keys for each bucket, and writing so few to a place apart is slow.
// Reading them is not: the blocks work on neighbouring buckets, and share each line in L2.
#pragma once

#include <algorithm>

#include "block_sort.cuh"
#include "dealing.cuh"

namespace bucketing {

// A bucket may exceed its share by 38%, which is over five deviations of the sample's error.
constexpr int room = BlockSort::capacity;
constexpr int share = room * 100 / 138;
static_assert(BlockSort::block_size == block_size && share <= tile_size);

// A run is one bucket's keys in one tile. Each thread has those of four tiles.
struct Runs {
  ushort4 starts;
  ushort4 ends;
};

// Brings its whole line into L2, for the blocks that have the next buckets.
__device__ unsigned load_with_line(const unsigned* address) {
  unsigned key = 0;
  asm volatile("ld.global.cg.L2::128B.u32 %0, [%1];" : "=r"(key) : "l"(address));
  return key;
}

// Maps a place in a bucket to one among the tiles, however long or short its runs are.
class Gatherer {
 public:
  // Returns the bucket's size. One beyond `room` is taken for empty.
  __device__ int gather(const unsigned* dealt, const Runs& runs,
                        unsigned (&keys)[BlockSort::keys_per_thread]) {
    const int size = index(runs);
    const unsigned lanes_so_far = (~0U >> (31 - (threadIdx.x % 32))) & ~1U;
#pragma unroll
    for (int i = 0; i < BlockSort::keys_per_thread; ++i) {
      const int place = threadIdx.x + (i * block_size);
      keys[i] = 0;
      if (place >= size) continue;
      const Word word = words_[place / 32];
      keys[i] = load_with_line(
          &dealt[shifts_[word.first_run + __popc(word.heads & lanes_so_far)] + place]);
    }
    return size;
  }

 private:
  // For 32 places. A bit of `heads` is set where a run begins. Empty runs are not counted.
  struct alignas(8) Word {
    unsigned first_run;
    unsigned heads;
  };

  __device__ int index(const Runs& runs) {
    const int starts[] = {runs.starts.x, runs.starts.y, runs.starts.z, runs.starts.w};
    const int ends[] = {runs.ends.x, runs.ends.y, runs.ends.z, runs.ends.w};
    int own = 0;
    int filled = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      own += ends[i] - starts[i];
      filled += ends[i] > starts[i];
    }
    for (int i = threadIdx.x; i < room / 32; i += block_size) words_[i].heads = 0;
    auto [place, size] = sizes_.scan(own);
    unsigned run = runs_.scan(filled).before;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (ends[i] == starts[i] || size > room) continue;
      const unsigned tile = (4 * threadIdx.x) + i;
      shifts_[run] = (tile * tile_size) + starts[i] - place;
      atomicOr(&words_[place / 32].heads, 1U << (place % 32));
      unsigned word = (place + 31) / 32;
      place += ends[i] - starts[i];
#pragma unroll 1
      for (; 32 * word < place; ++word) words_[word].first_run = run;
      ++run;
    }
    __syncthreads();
    return size <= room ? static_cast<int>(size) : 0;
  }

  Word words_[room / 32];
  int shifts_[max_buckets];
  BlockSum sizes_, runs_;
};

__global__ void __launch_bounds__(block_size)
    sort_buckets(const unsigned* dealt, int tiles, const Ends* by_bucket, int buckets,
                 const Layout* layout, Job job) {
  auto& block = reinterpret_cast<BlockSort&>(memory);
  const auto ends_of = [&](int bucket) {
    const bool exists = bucket >= 0 && bucket < buckets && 4 * threadIdx.x < tiles;
    return exists ? reinterpret_cast<const ushort4*>(by_bucket[bucket])[threadIdx.x] : ushort4{};
  };
  const auto runs_of = [&](int bucket) {
    return bucket < buckets ? Runs{ends_of(bucket - 1), ends_of(bucket)} : Runs{};
  };
  unsigned keys[BlockSort::keys_per_thread];
  int next_size = block.spare<Gatherer>().gather(dealt, runs_of(blockIdx.x), keys);
  for (int bucket = blockIdx.x; bucket < buckets; bucket += gridDim.x) {
    const int start = layout->starts[bucket];
    const int size = next_size;
    const Runs next_runs = runs_of(bucket + gridDim.x);
    __syncthreads();
    block.sort(keys, size);
    next_size = block.spare<Gatherer>().gather(dealt, next_runs, keys);
    // A warp's stores start on a cache line.
#pragma unroll 4
    for (int i = static_cast<int>(threadIdx.x) - (start % 32); i < size; i += block_size) {
      if (i >= 0) __stcs(&job.sorted[start + i], value_of(block[i]));
    }
    if (bucket < buckets - 1) continue;
    for (int i = start + size + threadIdx.x; i < job.count; i += block_size) {
      job.sorted[i] = value_of(nan_key);
    }
  }
}

bool suits(const Job& job) {
  return tiles_of(job.count, share) < max_buckets &&
         device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >=
             std::max(sizeof(Dealer), sizeof(BlockSort));
}

struct Tables {
  Slope slopes[cells];
  Ends by_tile[max_buckets];
  Ends by_bucket[max_buckets];
  Layout layout;
};

// Returns false if a bucket overflowed, as it does when one value is very common.
bool sort(kettle::Call& call, const Job& job, const Survey* survey) {
  const int tiles = tiles_of(job.count, tile_size);
  const int buckets = tiles_of(job.count, share);
  const int blocks = device_attribute(cudaDevAttrMultiProcessorCount);
  auto* tables = call.scratch<Tables>(1, small_slot);
  auto* dealt = call.scratch<unsigned>(int64_t{tiles} * tile_size, large_slot);
  make_plan<<<1, block_size>>>(survey, buckets, tables->slopes, &tables->layout);

  allow_shared_memory(deal, sizeof(Dealer));
  deal<<<std::min(tiles, blocks), block_size, sizeof(Dealer)>>>(
      job.values, job.count, tables->slopes, dealt, tables->by_tile);
  const dim3 squares(tiles_of(tiles, transposed_side), tiles_of(buckets, transposed_side));
  transpose<<<squares, dim3(32, 8)>>>(tables->by_tile, tiles, tables->by_bucket, &tables->layout);

  allow_shared_memory(sort_buckets, sizeof(BlockSort));
  const Layout layout = read_back(&tables->layout, [&] {
    sort_buckets<<<std::min(buckets, blocks), block_size, sizeof(BlockSort)>>>(
        dealt, tiles, tables->by_bucket, buckets, &tables->layout, job);
  });
  const int* end = layout.starts + buckets + 1;
  const auto overflows = [](int start, int next) { return next - start > room; };
  return std::adjacent_find(layout.starts, end, overflows) == end;
}

}  // namespace bucketing
