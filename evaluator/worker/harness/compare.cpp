#include "worker/harness/compare.h"

#include <ATen/ExpandUtils.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

/// Below this, fusing saves next to nothing, and the board's own operations leave freed memory more
/// as the board leaves it for an unwritten output to show.
constexpr std::int64_t smallest_fused_size = 1 << 20;

/// `f"{tensor[index]}"` in Python. Like it, this throws if a broadcast tensor lacks that index.
std::string element_text(at::Tensor tensor, const std::vector<std::int64_t>& index) {
  TORCH_CHECK_INDEX(std::ssize(index) <= tensor.dim(), "too many indices for tensor of dimension ",
                    tensor.dim());
  for (const std::int64_t position : index) tensor = tensor.select(0, position);
  const at::Scalar value = tensor.item();
  if (value.isBoolean()) return value.toBool() ? "True" : "False";
  if (value.isFloatingPoint()) return python_float(value.toDouble());
  if (!value.isComplex()) return std::to_string(value.toLong());
  const auto number = value.toComplexDouble();
  return fmt::format("({}{:+}j)", number.real(), number.imag());
}

Mismatches find_mismatches(const at::Tensor& received, const at::Tensor& expected,
                           const std::optional<Tolerance>& tolerance, CheckMethod method,
                           std::int64_t max_listed) {
  const auto fused = [&]() -> std::optional<Mismatches> {
    if (!tolerance || expected.numel() < smallest_fused_size) return std::nullopt;
    return fused_mismatches(received, expected, *tolerance, max_listed);
  };
  if (method == CheckMethod::Fastest) {
    if (auto found = fused()) return std::move(*found);
  }
  try {
    return mismatches_in(mismatch_mask(received, expected, tolerance), max_listed);
  } catch (const c10::OutOfMemoryError&) {  // This card may be smaller than any of the board's.
    if (auto found = fused()) return std::move(*found);
    throw;
  }
}

}  // namespace

std::vector<std::int64_t> unravel(std::int64_t position, at::IntArrayRef shape) {
  std::vector<std::int64_t> index(shape.size());
  for (std::size_t dim = shape.size(); dim-- > 0; position /= shape[dim]) {
    index[dim] = position % shape[dim];
  }
  return index;
}

at::Tensor mismatch_mask(const at::Tensor& received, const at::Tensor& expected,
                         const std::optional<Tolerance>& tolerance) {
  if (!tolerance) return received.ne(expected);
  const at::Tensor difference = (received - expected).abs();
  const at::Tensor allowed = expected.abs() * tolerance->relative + tolerance->absolute;
  const at::Tensor too_far = difference.gt(allowed);
  const auto only_one = [&](at::Tensor (at::Tensor::*is_special)() const) {
    const at::Tensor in_received = (received.*is_special)();
    return in_received.logical_xor((expected.*is_special)());
  };
  const at::Tensor nan = only_one(&at::Tensor::isnan);
  const at::Tensor above = only_one(&at::Tensor::isposinf);
  const at::Tensor below = only_one(&at::Tensor::isneginf);
  return too_far.logical_or(nan).logical_or(above.logical_or(below));
}

Mismatches mismatches_in(const at::Tensor& mask, std::int64_t max_listed) {
  // The board lists and counts even when nothing is wrong: see CheckMethod::AsOnTheBoard.
  const at::Tensor positions = mask.flatten().nonzero();
  Mismatches found = {.count = mask.count_nonzero().item<std::int64_t>()};
  if (found.count == 0) return found;
  const at::Tensor first = positions.slice(0, 0, max_listed).cpu().contiguous();
  found.first.assign(first.const_data_ptr<std::int64_t>(),
                     first.const_data_ptr<std::int64_t>() + first.numel());
  return found;
}

std::vector<std::string> list_mismatches(const at::Tensor& received, const at::Tensor& expected,
                                         const std::optional<Tolerance>& tolerance,
                                         CheckMethod method, std::int64_t max_listed) {
  if (tolerance && received.sizes() != expected.sizes()) return {size_mismatch};
  const at::NoGradGuard no_gradients;

  const Mismatches found = find_mismatches(received, expected, tolerance, method, max_listed);
  if (found.count == 0) return {};

  std::vector<std::string> reasons = {
      fmt::format("Number of mismatched elements: {}", found.count)};
  const std::vector<std::int64_t> shape = at::infer_size(received.sizes(), expected.sizes());
  for (const std::int64_t position : found.first) {
    const std::vector<std::int64_t> index = unravel(position, shape);
    const std::string got = element_text(received, index);
    reasons.push_back(
        fmt::format("ERROR AT {}: {} {}", python_tuple(index), got, element_text(expected, index)));
  }
  if (found.count > max_listed) {
    reasons.push_back(
        fmt::format("... and {} more mismatched elements.", found.count - max_listed));
  }
  return reasons;
}

}  // namespace kettle
