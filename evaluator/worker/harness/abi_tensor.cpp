#include "worker/harness/abi_tensor.h"

#include <algorithm>
#include <bit>
#include <cstddef>

#include <ATen/DLConvertor.h>
#include <ATen/EmptyTensor.h>
#include <ATen/ops/from_blob.h>
#include <c10/util/strides.h>

#include "support/error.h"

namespace kettle {
namespace {

static_assert(sizeof(KettleTensor) == sizeof(DLTensor));
static_assert(offsetof(KettleTensor, device_type) == offsetof(DLTensor, device));
static_assert(offsetof(KettleTensor, ndim) == offsetof(DLTensor, ndim));
static_assert(offsetof(KettleTensor, dtype) == offsetof(DLTensor, dtype));
static_assert(offsetof(KettleTensor, shape) == offsetof(DLTensor, shape));
static_assert(offsetof(KettleTensor, strides) == offsetof(DLTensor, strides));
static_assert(int{KETTLE_CPU} == kDLCPU && int{KETTLE_CUDA} == kDLCUDA);
static_assert(int{KETTLE_BFLOAT} == kDLBfloat && int{KETTLE_BOOL} == kDLBool);

/// The most that torch's kernels index.
constexpr int max_dims = 25;

void require_valid(bool condition, const char* fault) {
  if (!condition) throw UserError(ExitCode::Error, "the returned tensor {}", fault);
}

}  // namespace

KettleTensor to_abi(const at::Tensor& tensor) {
  return {.data = tensor.data_ptr(),
          .device_type = tensor.is_cuda() ? KETTLE_CUDA : KETTLE_CPU,
          .device_id = tensor.is_cuda() ? tensor.get_device() : 0,
          .ndim = static_cast<std::int32_t>(tensor.dim()),
          .dtype = std::bit_cast<KettleDType>(at::getDLDataType(tensor)),
          .shape = tensor.sizes().data(),
          .strides = tensor.strides().data(),
          .byte_offset = 0};
}

at::ScalarType to_scalar_type(KettleDType dtype) {
  return at::toScalarType(std::bit_cast<DLDataType>(dtype));
}

AbiView::AbiView(const KettleTensor& view)
    : data_(static_cast<char*>(view.data) + view.byte_offset) {
  require_valid(view.ndim >= 0 && view.ndim <= max_dims, "has an impossible number of dimensions");
  require_valid(view.ndim == 0 || view.shape, "has no shape");
  require_valid(view.device_type == KETTLE_CPU || view.device_type == KETTLE_CUDA,
                "is on an unknown device");
  shape_.assign(view.shape, view.shape + view.ndim);
  strides_ = view.strides ? at::DimVector(view.strides, view.strides + view.ndim)
                          : c10::contiguous_strides(shape_);
  const auto is_negative = [](std::int64_t value) { return value < 0; };
  require_valid(std::ranges::none_of(shape_, is_negative), "has a negative size");
  require_valid(std::ranges::none_of(strides_, is_negative), "has a negative stride");
  require_valid(view.data || std::ranges::count(shape_, 0) > 0, "has no data");
  const auto device = view.device_type == KETTLE_CUDA ? at::Device(at::kCUDA, 0) : at::kCPU;
  options_ = at::device(device).dtype(to_scalar_type(view.dtype));
}

bool AbiView::starts_in(const at::Tensor& tensor) const {
  const auto* begin = static_cast<const char*>(tensor.storage().data());
  return data_ >= begin && data_ < begin + tensor.storage().nbytes();
}

at::Tensor AbiView::to_tensor(const at::Tensor& owner) const {
  if (owner.defined()) {
    const std::size_t offset = data_ - static_cast<const char*>(owner.storage().data());
    const std::size_t bytes =
        at::detail::computeStorageNbytes(shape_, strides_, options_.dtype().itemsize());
    require_valid(offset + bytes <= owner.storage().nbytes(), "runs past the end of its buffer");
  }
  const auto keep_owner = [owner](void* /*data*/) {};
  return at::from_blob(data_, shape_, strides_, keep_owner, options_, options_.device());
}

}  // namespace kettle
