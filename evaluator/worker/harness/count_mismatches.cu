// The board's tolerance check in one pass over both arrays.
//
// torch evaluates it as separate operations. Each computes in float (double for doubles) and rounds
// to its result's dtype, so the same is done here, with intrinsics that cannot be fused into an
// FMA.

#include "worker/harness/count_mismatches.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

namespace kettle {
namespace {

constexpr int block_size = 256;
constexpr int lanes = 4;

/// What torch computes in, for tensors of type T.
template <typename T>
using Math = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// torch's type promotion. Half with bfloat16 gives float.
template <typename A, typename B>
using Promoted = std::conditional_t<std::is_same_v<A, B>, A, std::common_type_t<Math<A>, Math<B>>>;

template <typename T>
struct alignas(lanes * sizeof(T)) Packet {
  T values[lanes];  // NOLINT(modernize-avoid-c-arrays)
};

__device__ float add(float a, float b) {
  return __fadd_rn(a, b);
}
__device__ double add(double a, double b) {
  return __dadd_rn(a, b);
}
__device__ float multiply(float a, float b) {
  return __fmul_rn(a, b);
}
__device__ double multiply(double a, double b) {
  return __dmul_rn(a, b);
}

template <typename T>
__device__ Math<T> round_to(Math<T> value) {
  return static_cast<Math<T>>(static_cast<T>(value));
}

template <typename Received, typename Expected>
__device__ bool is_wrong(Received received, Expected expected, Math<Expected> relative,
                         Math<Expected> absolute) {
  using Common = Promoted<Received, Expected>;
  const auto narrow_wanted = static_cast<Math<Expected>>(expected);
  const auto got = static_cast<Math<Common>>(static_cast<Math<Received>>(received));
  const Math<Common> wanted = narrow_wanted;
  if (!isfinite(got) || !isfinite(wanted)) return got != wanted && !(isnan(got) && isnan(wanted));

  const auto scaled = round_to<Expected>(multiply(fabs(narrow_wanted), relative));
  return fabs(round_to<Common>(add(got, -wanted))) > round_to<Expected>(add(scaled, absolute));
}

template <typename Received, typename Expected>
__global__ void __launch_bounds__(block_size)
    count_kernel(const Received* received, const Expected* expected, std::int64_t size,
                 Math<Expected> relative, Math<Expected> absolute, std::int32_t* counts) {
  const std::int64_t start = blockIdx.x * chunk_size;
  const int length = static_cast<int>(size - start < chunk_size ? size - start : chunk_size);
  const auto* got_packets = reinterpret_cast<const Packet<Received>*>(received + start);
  const auto* wanted_packets = reinterpret_cast<const Packet<Expected>*>(expected + start);
  const int thread = static_cast<int>(threadIdx.x);

  int wrong = 0;
#pragma unroll 4
  for (int i = thread; i < length / lanes; i += block_size) {
    const Packet<Received> got = got_packets[i];
    const Packet<Expected> wanted = wanted_packets[i];
    for (int lane = 0; lane < lanes; ++lane) {
      wrong += is_wrong(got.values[lane], wanted.values[lane], relative, absolute);
    }
  }
  if (const int i = (length / lanes * lanes) + thread; i < length) {
    wrong += is_wrong(received[start + i], expected[start + i], relative, absolute);
  }

  __shared__ int total;
  if (thread == 0) total = 0;
  __syncthreads();
  if (wrong > 0) atomicAdd(&total, wrong);
  __syncthreads();
  if (thread == 0) counts[blockIdx.x] = total;
}

/// Calls `action` with the array's data, typed. False if that is not aligned for packets.
template <typename Action>
bool with_typed_data(FloatArray array, const Action& action) {
  const auto call = [&](auto element) {
    using T = decltype(element);
    return reinterpret_cast<std::uintptr_t>(array.data) % sizeof(Packet<T>) == 0 &&
           action(static_cast<const T*>(array.data));
  };
  switch (array.type) {
    case FloatType::Half: return call(__half());
    case FloatType::BFloat16: return call(__nv_bfloat16());
    case FloatType::Float: return call(0.0F);
    case FloatType::Double: return call(0.0);
  }
  return false;
}

}  // namespace

bool count_mismatches(FloatArray received, FloatArray expected, std::int64_t size, double relative,
                      double absolute, std::int32_t* counts, void* queue) {
  const auto blocks = static_cast<unsigned>((size + chunk_size - 1) / chunk_size);
  return with_typed_data(received, [&](const auto* got) {
    return with_typed_data(expected, [&](const auto* wanted) {
      count_kernel<<<blocks, block_size, 0, static_cast<cudaStream_t>(queue)>>>(
          got, wanted, size, relative, absolute, counts);
      return cudaGetLastError() == cudaSuccess;
    });
  });
}

}  // namespace kettle
