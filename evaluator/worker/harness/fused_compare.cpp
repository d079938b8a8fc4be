#include <algorithm>
#include <span>

#include <ATen/DeviceAccelerator.h>
#include <ATen/ops/empty.h>

#include "worker/harness/compare.h"
#include "worker/harness/count_mismatches.h"

namespace kettle {
namespace {

#ifdef KETTLE_CUDA_KERNELS

std::optional<FloatArray> as_float_array(const at::Tensor& tensor) {
  if (!tensor.is_cuda() || tensor.layout() != at::kStrided || !tensor.is_contiguous() ||
      tensor.is_neg() || !tensor.has_storage()) {
    return std::nullopt;
  }
  switch (tensor.scalar_type()) {
    case at::kHalf: return FloatArray{tensor.const_data_ptr(), FloatType::Half};
    case at::kBFloat16: return FloatArray{tensor.const_data_ptr(), FloatType::BFloat16};
    case at::kFloat: return FloatArray{tensor.const_data_ptr(), FloatType::Float};
    case at::kDouble: return FloatArray{tensor.const_data_ptr(), FloatType::Double};
    default: return std::nullopt;
  }
}

/// How many elements are wrong in each chunk, on the host.
std::optional<at::Tensor> count_by_chunk(const at::Tensor& received, const at::Tensor& expected,
                                         const Tolerance& tolerance) {
  const auto got = as_float_array(received);
  const auto wanted = as_float_array(expected);
  if (!got || !wanted || expected.numel() == 0) return std::nullopt;

  const std::int64_t chunks = (expected.numel() + chunk_size - 1) / chunk_size;
  const at::Tensor counts = at::empty({chunks}, expected.options().dtype(at::kInt));
  void* queue = at::accelerator::getCurrentStream(expected.get_device()).native_handle();
  if (count_mismatches(*got, *wanted, expected.numel(), tolerance.relative, tolerance.absolute,
                       counts.data_ptr<std::int32_t>(), queue)) {
    return counts.cpu();
  }
  return std::nullopt;
}

#else

std::optional<at::Tensor> count_by_chunk(const at::Tensor& /*received*/,
                                         const at::Tensor& /*expected*/,
                                         const Tolerance& /*tolerance*/) {
  return std::nullopt;
}

#endif

}  // namespace

std::optional<Mismatches> fused_mismatches(const at::Tensor& received, const at::Tensor& expected,
                                           const Tolerance& tolerance, std::int64_t max_listed) {
  const auto counts = count_by_chunk(received, expected, tolerance);
  if (!counts) return std::nullopt;

  Mismatches found;
  std::int64_t start = 0;
  for (const int count : std::span(counts->const_data_ptr<std::int32_t>(), counts->numel())) {
    const std::int64_t wanted = max_listed - std::ssize(found.first);
    if (count > 0 && wanted > 0) {
      const auto chunk = [&](const at::Tensor& whole) {
        return whole.flatten().slice(0, start, start + chunk_size);
      };
      const at::Tensor mask = mismatch_mask(chunk(received), chunk(expected), tolerance);
      for (const std::int64_t offset : mismatches_in(mask, wanted).first) {
        found.first.push_back(start + offset);
      }
    }
    found.count += count;
    start += chunk_size;
  }
  return found;
}

}  // namespace kettle
