#include "diagnose/returned.h"

#include <algorithm>
#include <numeric>

#include <ATen/ExpandUtils.h>

#include <fmt/ranges.h>

#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t max_permuted_dims = 5;

/// An order of `received`'s dimensions under which it is the right answer.
std::optional<std::vector<std::int64_t>> matching_permutation(const at::Tensor& received,
                                                              const Problem& problem) {
  if (received.dim() > max_permuted_dims) return std::nullopt;
  std::vector<std::int64_t> order(received.dim());
  std::iota(order.begin(), order.end(), 0);
  while (std::ranges::next_permutation(order).found) {
    if (problem.accepts(received.permute(order))) return order;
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

std::string shape_fix(const at::Tensor& received, const Problem& problem) {
  const at::IntArrayRef shape = problem.expected().sizes();
  const bool can_view = received.numel() == problem.expected().numel();
  std::string view = fmt::format("return .view([{0}]) of it in Python, .view({{{0}}}) in C++",
                                 fmt::join(shape, ", "));
  if (can_view && problem.accepts(received.reshape(shape))) return view;
  if (const auto order = matching_permutation(received, problem)) {
    return fmt::format("its dimensions are in another order: .permute({}) of it passes",
                       fmt::join(*order, ", "));
  }
  if (const auto part = leading_part(received, shape); part && problem.accepts(*part)) {
    return fmt::format("it is padded: cut it to [:{}], which passes", fmt::join(shape, ", :"));
  }
  return can_view ? view + ". Its values are wrong too"
                  : "return a tensor of shape " + python_tuple(shape.vec());
}

bool has_usable_shape(const at::Tensor& received, const Problem& problem) {
  const at::Tensor& expected = problem.expected();
  if (problem.tolerance()) return received.sizes() == expected.sizes();
  // Without a tolerance the board broadcasts, which is harmless if it repeats no element.
  return received.numel() == expected.numel() &&
         at::is_expandable_to(expected.sizes(), received.sizes());
}

Finding dtype_finding(const at::Tensor& received, const Problem& problem, Severity severity,
                      std::string_view consequence) {
  const std::string wanted = dtype_name(problem.buffer().scalar_type());
  return {.code = "dtype-mismatch",
          .severity = severity,
          .message = fmt::format("the result is {}, and the board's output buffer is {}. {}",
                                 dtype_name(received.scalar_type()), wanted, consequence),
          .fix = fmt::format("write to the output buffer, or return {}", wanted)};
}

}  // namespace

std::optional<Finding> why_incomparable(const Output& output, const Problem& problem) {
  if (const auto* other = std::get_if<NotATensor>(&output)) {
    return Finding{
        .code = "not-a-tensor",
        .message = fmt::format("custom_kernel returned a '{}', not a tensor", other->type),
        .fix = other->type == "NoneType"
                   ? "return the result: the board does not look in the output buffer"
                   : fmt::format("return one tensor of shape {}, on the inputs' device",
                                 python_tuple(problem.expected().sizes().vec()))};
  }
  const auto& received = std::get<at::Tensor>(output);
  if (problem.accepts(received)) return std::nullopt;
  if (!has_usable_shape(received, problem)) {
    return Finding{.code = "shape-mismatch",
                   .message = fmt::format("the result has shape {}, and the board expects shape {}",
                                          python_tuple(received.sizes().vec()),
                                          python_tuple(problem.expected().sizes().vec())),
                   .fix = shape_fix(received, problem)};
  }
  // torch lets a scalar on the CPU stand beside a tensor on the GPU.
  if (received.device() != problem.device() && (!received.is_cpu() || received.dim() > 0)) {
    return Finding{.code = "wrong-device",
                   .message = fmt::format("the result is on {}, and the board expects it on {}",
                                          received.device().str(), problem.device().str()),
                   .fix = "allocate it on the inputs' device, or write to the output buffer"};
  }
  const at::ScalarType dtype = received.scalar_type();
  const bool has_arithmetic = !c10::isFloat8Type(dtype) && !c10::isBarebonesUnsignedType(dtype) &&
                              !c10::isComplexType(dtype) && dtype != at::kBool;
  if (has_arithmetic) return std::nullopt;
  return dtype_finding(received, problem, Severity::Error, "The board cannot compare the two");
}

std::optional<Finding> unusual_dtype(const at::Tensor& received, const Problem& problem) {
  if (received.scalar_type() == problem.buffer().scalar_type()) return std::nullopt;
  return dtype_finding(received, problem, Severity::Warning, "The board compares only values");
}

std::string dtype_name(at::ScalarType dtype) {
  return std::string(c10::getDtypeNames(dtype).first);
}

}  // namespace kettle
