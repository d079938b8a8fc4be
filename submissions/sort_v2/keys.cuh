#pragma once

#include <kettle/submission.h>

// Keys are in the order of their floats. As in torch, every NaN comes last.
constexpr unsigned nan_key = ~0U;

__device__ unsigned key_of(float value) {
  const unsigned bits = __float_as_uint(value);
  return isnan(value) ? nan_key : bits ^ (bits >> 31 ? ~0U : 1U << 31);
}

__device__ float value_of(unsigned key) {
  return __uint_as_float(key ^ (key >> 31 ? 1U << 31 : ~0U));
}

struct Job {
  const float* values;
  float* sorted;
  int64_t count;
};

// Of scratch memory. The sorts share the large one.
enum Slot : uint8_t { survey_slot, large_slot, small_slot, cub_slot };

__host__ __device__ int tiles_of(int64_t count, int tile) {
  return static_cast<int>((count + tile - 1) / tile);
}

// A CUB algorithm is called twice: first only to size its working memory.
template <typename Algorithm>
void run_cub(kettle::Call& call, Algorithm algorithm) {
  size_t bytes = 0;
  kettle::check(algorithm(nullptr, bytes));
  kettle::check(algorithm(call.scratch<char>(bytes, cub_slot), bytes));
}

template <typename Kernel>
void allow_shared_memory(Kernel kernel, int bytes) {
  kettle::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  kettle::check(cudaGetDevice(&device));
  kettle::check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

// Reads a value as it stands once the work before `meanwhile` is done. What that launches keeps the
// GPU busy while the host wakes up.
template <typename Value, typename Launch>
Value read_back(const Value* on_device, Launch meanwhile) {
  static Value* pinned = nullptr;
  static cudaEvent_t copied = nullptr;
  if (!copied) {
    kettle::check(cudaMallocHost(&pinned, sizeof(Value)));
    kettle::check(cudaEventCreateWithFlags(&copied, cudaEventDisableTiming));
  }
  kettle::check(cudaMemcpyAsync(pinned, on_device, sizeof(Value), cudaMemcpyDeviceToHost));
  kettle::check(cudaEventRecord(copied));
  meanwhile();
  kettle::check(cudaEventSynchronize(copied));
  return *pinned;
}
