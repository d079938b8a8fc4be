#include "worker/diagnose/gaps.h"

#include <algorithm>

#include <ATen/TensorOperators.h>

namespace kettle {
namespace {

/// A row of bytes for each element.
at::Tensor by_element(const at::Tensor& output) {
  return bytes_of(output).view({output.numel(), output.element_size()});
}

}  // namespace

Gaps::Gaps(const GuardedCall& zero_filled) : first_(zero_filled) {
  for (const at::Tensor& output : first_.outputs) masks_.push_back(by_element(output).eq(0).all(1));
}

void Gaps::narrow_to(const GuardedCall& poisoned, std::uint8_t poison) {
  const auto sizes = [](const at::Tensor& output) {
    return std::pair(output.numel(), output.nbytes());
  };
  if (!std::ranges::equal(poisoned.outputs, first_.outputs, {}, sizes, sizes)) masks_.clear();
  for (std::size_t i = 0; i < masks_.size(); ++i) {
    const at::Tensor bytes = by_element(poisoned.outputs[i]);
    masks_[i] &= bytes.eq(poison).all(1);
    // A right result that changes elsewhere too adds to the buffer, and its gaps are true zeros.
    const at::Tensor is_same = bytes.eq(by_element(first_.outputs[i])).all(1);
    if (first_.is_right && !(masks_[i] | is_same).all().item<bool>()) masks_.clear();
  }
}

Outputs Gaps::found() const {
  const auto has_any = [](const at::Tensor& mask) { return mask.any().item<bool>(); };
  return std::ranges::any_of(masks_, has_any) ? masks_ : Outputs();
}

}  // namespace kettle
