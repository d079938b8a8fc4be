#include "worker/diagnose/probe_input.h"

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

ProbeInput ProbeInput::reseeded(std::int64_t step) const {
  Arguments arguments = arguments_;
  advance_seed(arguments, step);
  return {*task_, arguments, device_};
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

}  // namespace kettle
