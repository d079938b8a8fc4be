#include "worker/diagnose/returned.h"

#include <algorithm>
#include <numeric>

#include <ATen/ExpandUtils.h>

#include <fmt/ranges.h>

#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t max_permuted_dims = 5;

bool passes_as(const ComparedOutput& compared, const at::Tensor& changed) {
  return ComparedOutput{changed, compared.expected, compared.tolerance}.agrees();
}

/// An order of `received`'s dimensions under which it is the right answer.
std::optional<std::vector<std::int64_t>> matching_permutation(const ComparedOutput& compared) {
  const at::Tensor& received = compared.received;
  if (received.dim() > max_permuted_dims) return std::nullopt;
  std::vector<std::int64_t> order(received.dim());
  std::iota(order.begin(), order.end(), 0);
  while (std::ranges::next_permutation(order).found) {
    if (passes_as(compared, received.permute(order))) return order;
  }
  return std::nullopt;
}

/// `received` cut down to the expected shape, if it is at least that large in each dimension.
std::optional<at::Tensor> leading_part(at::Tensor received, at::IntArrayRef shape) {
  if (received.dim() != std::ssize(shape)) return std::nullopt;
  for (std::int64_t dim = 0; dim < received.dim(); ++dim) {
    if (received.size(dim) < shape[dim]) return std::nullopt;
    received = received.narrow(dim, 0, shape[dim]);
  }
  return received;
}

std::string shape_fix(const ComparedOutput& compared) {
  const at::Tensor& received = compared.received;
  const at::IntArrayRef shape = compared.expected.sizes();
  const bool can_view = received.numel() == compared.expected.numel();
  std::string view = fmt::format("return .view([{0}]) of it in Python, .view({{{0}}}) in C++",
                                 fmt::join(shape, ", "));
  if (can_view && passes_as(compared, received.reshape(shape))) return view;
  if (const auto order = matching_permutation(compared)) {
    return fmt::format("its dimensions are in another order: .permute({}) of it passes",
                       fmt::join(*order, ", "));
  }
  if (const auto part = leading_part(received, shape); part && passes_as(compared, *part)) {
    return fmt::format("it is padded: cut it to [:{}], which passes", fmt::join(shape, ", :"));
  }
  return can_view ? view + ". Its values are wrong too"
                  : "return a tensor of shape " + python_tuple(shape.vec());
}

bool has_usable_shape(const ComparedOutput& compared) {
  const at::Tensor& received = compared.received;
  const at::Tensor& expected = compared.expected;
  if (compared.tolerance) return received.sizes() == expected.sizes();
  // Without a tolerance the board broadcasts, which is harmless if it repeats no element.
  return received.numel() == expected.numel() &&
         at::is_expandable_to(expected.sizes(), received.sizes());
}

bool has_arithmetic(const at::Tensor& tensor) {
  const at::ScalarType dtype = tensor.scalar_type();
  return !c10::isFloat8Type(dtype) && !c10::isBarebonesUnsignedType(dtype) &&
         !c10::isComplexType(dtype) && dtype != at::kBool;
}

/// "float32", as Python has it after "torch.".
std::string dtype_name(const at::Tensor& tensor) {
  return std::string(c10::getDtypeNames(tensor.scalar_type()).first);
}

/// A task that knows its answer has the buffer for it last.
Finding dtype_finding(const at::Tensor& received, const ProbeInput& input, Severity severity,
                      std::string_view consequence) {
  const std::string wanted = dtype_name(input->tensors().back());
  return {.code = "dtype-mismatch",
          .severity = severity,
          .message = fmt::format("the result is {}, and the board's output buffer is {}. {}",
                                 dtype_name(received), wanted, consequence),
          .fix = fmt::format("write to the output buffer, or return {}", wanted)};
}

}  // namespace

Finding not_a_tensor(const NotATensor& output, const ProbeInput& input) {
  Finding finding = {
      .code = "not-a-tensor",
      .message = fmt::format("custom_kernel returned a '{}', not a tensor", output.type),
      .fix = "return what the task's ref_kernel does"};
  if (!input.knows_answers()) return finding;
  finding.fix = output.type == "NoneType"
                    ? "return the result: the board does not look in the output buffer"
                    : fmt::format("return one tensor of shape {}, on the inputs' device",
                                  python_tuple(input->expected().sizes().vec()));
  return finding;
}

std::optional<Finding> why_incomparable(const ComparedOutput& compared, const ProbeInput& input) {
  const auto& [received, expected, tolerance] = compared;
  if (!has_usable_shape(compared)) {
    return Finding{.code = "shape-mismatch",
                   .message = fmt::format("the result has shape {}, and the board expects shape {}",
                                          python_tuple(received.sizes().vec()),
                                          python_tuple(expected.sizes().vec())),
                   .fix = shape_fix(compared)};
  }
  // torch lets a scalar on the CPU stand beside a tensor on the GPU.
  if (received.device() != expected.device() && received.dim() > 0) {
    return Finding{.code = "wrong-device",
                   .message = fmt::format("the result is on {}, and the board expects it on {}",
                                          received.device().str(), expected.device().str()),
                   .fix = "allocate it on the inputs' device, or write to the output buffer"};
  }
  if (has_arithmetic(received) || !input.knows_answers()) return std::nullopt;
  return dtype_finding(received, input, Severity::Error, "The board cannot compare the two");
}

std::optional<Finding> unusual_dtype(const at::Tensor& received, const ProbeInput& input) {
  if (!input.knows_answers() || received.dtype() == input->tensors().back().dtype())
    return std::nullopt;
  return dtype_finding(received, input, Severity::Warning, "The board compares only values");
}

}  // namespace kettle
