// Sorts 33,792 keys in one block's shared memory, by counting them into bins of equal width.
// Where each bin is a single value, that is all. Otherwise a bin has a key or two, and a few rounds
// of swapping neighbours finish it.
#pragma once

#include "block_sum.cuh"
#include "survey.cuh"

class BlockSort {
 public:
  static constexpr int block_size = 1024;
  // These two are odd, so that threads which each take a run keep to different banks.
  static constexpr int keys_per_thread = 33;
  static constexpr int quads_per_thread = 5;
  static constexpr int capacity = keys_per_thread * block_size;

  // A thread's key `i` is number `threadIdx.x + i * block_size` of the `size`.
  __device__ void sort(const unsigned (&own)[keys_per_thread], int size) {
    const auto for_each_key = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < keys_per_thread; ++i) {
        if (threadIdx.x + (i * block_size) < size) visit(own[i]);
      }
    };
    for (int i = threadIdx.x; i < quads_per_thread * block_size; i += block_size) quads_[i] = {};
    Range range = {};
    for_each_key([&](unsigned key) { range.include({~key, key}); });
    range = range.of_block(ranges_);
    const unsigned least = range.least();
    const int shift = 32 - __clz((range.greatest - least) / bins);

    for_each_key([&](unsigned key) { increment((key - least) >> shift); });
    __syncthreads();
    turn_counts_into_starts();
    __syncthreads();
    for_each_key([&](unsigned key) { keys_[increment((key - least) >> shift)] = key; });
    __syncthreads();
    if (shift > 0 && !sort_by_swapping(size)) sort_by_network(size);
  }

  __device__ unsigned operator[](int index) const { return keys_[index]; }

  // Memory that is free between sorts.
  template <typename Guest>
  __device__ Guest& spare() {
    static_assert(sizeof(Guest) <= sizeof quads_);
    return reinterpret_cast<Guest&>(quads_);
  }

 private:
  // Each has 16 bits.
  static constexpr unsigned bins = 8 * quads_per_thread * block_size;
  // These take about as long as the network does.
  static constexpr int max_swapping_rounds = 128;

  __device__ static void order(unsigned& low, unsigned& high) {
    const unsigned lesser = min(low, high);
    high = max(low, high);
    low = lesser;
  }

  __device__ unsigned increment(unsigned bin) {
    const unsigned place = bin % 2 * 16;
    return (atomicAdd(reinterpret_cast<unsigned*>(quads_) + (bin / 2), 1U << place) >> place) &
           0xffff;
  }

  __device__ void turn_counts_into_starts() {
    uint4* own = &quads_[threadIdx.x * quads_per_thread];
    unsigned pair = 0;
#pragma unroll
    for (int i = 0; i < quads_per_thread; ++i) pair += own[i].x + own[i].y + own[i].z + own[i].w;
    unsigned start = counts_.scan((pair & 0xffff) + (pair >> 16)).before;
    const auto advance = [&](unsigned counts) {
      const unsigned starts = (start * 0x10001) + (counts << 16);
      start = (starts + counts) >> 16;
      return starts;
    };
#pragma unroll
    for (int i = 0; i < quads_per_thread; ++i) {
      const uint4 quad = own[i];
      own[i] = {advance(quad.x), advance(quad.y), advance(quad.z), advance(quad.w)};
    }
  }

  // Odd-even transposition, with a run of keys in each thread's registers. Returns false if the
  // bins are too crowded for it.
  __device__ bool sort_by_swapping(int size) {
    constexpr int last = keys_per_thread - 1;
    const int first = threadIdx.x * keys_per_thread;
    unsigned run[keys_per_thread];
#pragma unroll
    for (int i = 0; i <= last; ++i) run[i] = first + i < size ? keys_[first + i] : nan_key;
    bool is_sorted = false;
    for (int round = 0; round < max_swapping_rounds && !is_sorted; ++round) {
      bool is_in_order = true;
      if (first < size) {
#pragma unroll
        for (int i = 0; i < last; i += 2) order(run[i], run[i + 1]);
#pragma unroll
        for (int i = 1; i < last; i += 2) order(run[i], run[i + 1]);
#pragma unroll
        for (int i = 0; i < last; i += 2) is_in_order &= run[i] <= run[i + 1];
      }
      keys_[first] = run[0];
      keys_[first + last] = run[last];
      __syncthreads();
      if (first > 0) {
        is_in_order &= keys_[first - 1] <= run[0];
        run[0] = max(run[0], keys_[first - 1]);
      }
      if (first + last + 1 < capacity) run[last] = min(run[last], keys_[first + last + 1]);
      is_sorted = __syncthreads_and(is_in_order);
    }
#pragma unroll
    for (int i = 0; i <= last; ++i) keys_[first + i] = run[i];
    __syncthreads();
    return is_sorted;
  }

  // A bitonic sort, in the form whose every swap goes upwards, so that any size will do.
  __device__ void sort_by_network(int size) {
    for (int merged = 2; merged < 2 * size; merged *= 2) {
      for (int reach = merged / 2; reach > 0; reach /= 2) {
        for (int i = threadIdx.x; i < size; i += block_size) {
          const int other = i ^ (2 * reach == merged ? merged - 1 : reach);
          if (i < other && other < size) order(keys_[i], keys_[other]);
        }
        __syncthreads();
      }
    }
  }

  uint4 quads_[quads_per_thread * block_size];
  unsigned keys_[capacity];
  Range ranges_[32];
  BlockSum counts_;
};
