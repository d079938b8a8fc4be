#include "worker/diagnose/probe_input.h"

#include <algorithm>
#include <cmath>

#include <ATen/TensorOperators.h>

#include "worker/harness/allocation_watch.h"

namespace kettle {

ProbeInput::ProbeInput(Task& task, Arguments arguments, at::Device device)
    : task_(&task), arguments_(std::move(arguments)), device_(device) {
  {
    const AllocationWatch watch(
        device, [](const at::Tensor& tensor) { memory_of(tensor).fill_(huge_poison); });
    case_ = task.make_case(arguments_);
  }
  for (const at::Tensor& tensor : case_->tensors()) {
    const auto holds = [&](std::uint8_t fill) {
      return memory_of(tensor).eq(fill).all().item<bool>();
    };
    roles_.push_back(holds(huge_poison) ? Role::Buffer : holds(0) ? Role::Zeroed : Role::Input);
  }
}

bool ProbeInput::find_buffers_among(const std::vector<std::size_t>& returned) {
  bool has_found = false;
  for (const std::size_t index : returned) {
    if (roles_[index] != Role::Input || case_->expected().empty()) continue;
    const at::Tensor poisoned = case_->tensors()[index].clone();
    memory_of(poisoned).fill_(huge_poison);
    const auto other = case_->with_tensors(replacing(case_->tensors(), index, poisoned));
    if (!same_bits(other->expected(), case_->expected())) continue;
    roles_[index] = Role::Buffer;
    has_found = true;
  }
  return has_found;
}

ProbeInput ProbeInput::reseeded(std::int64_t step) const {
  Arguments arguments = arguments_;
  advance_seed(arguments, step);
  ProbeInput other(*task_, arguments, device_);
  for (std::size_t i = 0; i < std::min(roles_.size(), other.roles_.size()); ++i) {
    if (roles_[i] == Role::Buffer) other.roles_[i] = Role::Buffer;
  }
  return other;
}

ProbeInput ProbeInput::with_tensors(const Inputs& tensors) const {
  ProbeInput other = *this;
  other.case_ = case_->with_tensors(tensors);
  return other;
}

double share_of_tolerance(const at::Tensor& received, const at::Tensor& expected,
                          const Tolerance& tolerance) {
  if (expected.numel() == 0) return 0;
  const at::Tensor wanted = expected.to(at::promote_types(expected.scalar_type(), at::kFloat));
  const at::Tensor allowed = wanted.abs().mul_(tolerance.relative).add_(tolerance.absolute);
  const auto share = (received - wanted).abs_().div_(allowed).max().item<double>();
  return std::isnan(share) ? HUGE_VAL : share;
}

at::Tensor memory_of(const at::Tensor& tensor) {
  return tensor.detach().as_strided({tensor.numel()}, {1}).view(at::kByte);
}

at::Tensor bytes_of(const at::Tensor& tensor) {
  return memory_of(tensor.contiguous());
}

bool same_bits(const at::Tensor& a, const at::Tensor& b) {
  return a.defined() && b.defined() && a.device() == b.device() && bytes_of(a).equal(bytes_of(b));
}

bool same_bits(const Outputs& a, const Outputs& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return same_bits(x, y); });
}

bool same_shapes(const Outputs& a, const Outputs& b) {
  return std::ranges::equal(a, b, &at::Tensor::is_same_size);
}

bool has_arithmetic(const at::Tensor& tensor) {
  const at::ScalarType dtype = tensor.scalar_type();
  return at::isIntegralType(dtype, /*includeBool=*/false)
             ? !c10::isBarebonesUnsignedType(dtype)
             : tensor.is_floating_point() && tensor.element_size() > 1;
}

Outputs replacing(Outputs outputs, std::size_t index, const at::Tensor& other) {
  outputs.at(index) = other;
  return outputs;
}

}  // namespace kettle
