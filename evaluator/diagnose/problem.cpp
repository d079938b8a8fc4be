#include "diagnose/problem.h"

#include <cmath>

#include <ATen/TensorOperators.h>
#include <ATen/ops/empty_like.h>

namespace kettle {

Problem::Problem(const Task& task, Values values, at::Device device)
    : task_(&task), values_(std::move(values)), inputs_(task.generate(values_, device)) {
  solve();
}

void Problem::solve() {
  expected_ = task_->run_reference(inputs_);
  if (task_->tolerance) tolerance_ = task_->tolerance(inputs_);
}

Problem Problem::reseeded(std::int64_t step) const {
  Values values = values_;
  __builtin_add_overflow(values["seed"], step, &values["seed"]);
  return {*task_, values, device()};
}

Problem Problem::with_inputs(Inputs inputs) const {
  Problem other = *this;
  other.inputs_ = std::move(inputs);
  other.inputs_.back() = at::empty_like(other.buffer());  // The reference may write there.
  other.solve();
  return other;
}

std::int64_t Problem::input_bytes() const {
  return bytes_in(inputs_) - bytes_in({buffer()});
}

bool Problem::accepts(const Output& output) const {
  const auto* received = std::get_if<at::Tensor>(&output);
  return received && agree(*received, expected_, tolerance_);
}

bool agree(const at::Tensor& received, const at::Tensor& wanted,
           const std::optional<Tolerance>& tolerance) {
  try {
    return received.defined() && list_mismatches(received, wanted, tolerance).empty();
  } catch (const c10::AcceleratorError&) {
    throw;
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (const c10::Error&) {  // A shape, dtype or device that the checker cannot compare.
    return false;
  }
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
