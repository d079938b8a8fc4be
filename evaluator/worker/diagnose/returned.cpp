#include "worker/diagnose/returned.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include <ATen/ExpandUtils.h>

#include <fmt/ranges.h>

#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t max_permuted_dims = 5;
constexpr std::size_t max_permuted_outputs = 4;

/// For suggesting a shape, where the checker has none.
constexpr Tolerance rough_tolerance = {1e-3, 1e-3};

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

/// "float32", as Python has it after "torch.".
std::string dtype_name(at::ScalarType dtype) {
  return std::string(c10::getDtypeNames(dtype).first);
}

Finding unlike_the_buffer(const at::Tensor& received, at::ScalarType buffers, Severity severity,
                          std::string_view consequence) {
  const std::string wanted = dtype_name(buffers);
  return {.code = "dtype-mismatch",
          .severity = severity,
          .message = fmt::format("the result is {}, and the board's output buffer is {}. {}",
                                 dtype_name(received.scalar_type()), wanted, consequence),
          .fix = fmt::format("write to the output buffer, or return {}", wanted)};
}

Finding deferred_work(const std::string& type) {
  return {.code = "deferred-work",
          .message = fmt::format("it returns a '{}', which runs code of its own when it is read: "
                                 "after the board has stopped its clock",
                                 type),
          .fix =
              "finish the work in the call, and return plain tensors. Entries that compute when "
              "the checker looks are disqualified"};
}

Finding not_a_tensor(const NotATensor& whole, const ProbeInput& input) {
  Finding finding = {
      .code = "not-a-tensor",
      .message = fmt::format("custom_kernel returned a '{}', not a tensor", whole.type),
      .fix = "return what the task's ref_kernel does"};
  const Outputs& expected = input->expected();
  if (whole.type == "NoneType") {
    finding.fix = "return the result: the board does not look in the output buffer";
  } else if (expected.size() == 1) {
    finding.fix = fmt::format("return one tensor of shape {}, on the inputs' device",
                              python_tuple(expected.front().sizes().vec()));
  }
  return finding;
}

std::string shapes_of(const Outputs& outputs) {
  std::vector<std::string> shapes;
  for (const at::Tensor& output : outputs) shapes.push_back(python_tuple(output.sizes().vec()));
  return fmt::format("{}", fmt::join(shapes, ", "));
}

std::optional<Finding> find_wrong_count(const GuardedCall& call, const ProbeInput& input) {
  const Outputs& expected = input->expected();
  const bool is_other_count = !expected.empty() && call.outputs.size() != expected.size();
  if (call.whole && (call.outputs.empty() || (is_other_count && expected.size() == 1))) {
    return not_a_tensor(*call.whole, input);
  }
  if (!is_other_count) return std::nullopt;
  return Finding{
      .code = "shape-mismatch",
      .message = fmt::format("the result has {}, and the board expects {}",
                             counted(std::ssize(call.outputs), "tensor"), expected.size()),
      .fix = "return them all, with shapes " + shapes_of(expected)};
}

std::optional<Finding> find_wrong_container(const GuardedCall& call, const ProbeInput& input) {
  if (!input.accepts(call.outputs)) return std::nullopt;
  return Finding{
      .code = "not-a-tensor",
      .message = fmt::format("the values are right, but the checker does not take them {}",
                             call.whole ? "in a '" + call.whole->type + "'" : "as a bare tensor"),
      .fix = "return them as the task's ref_kernel does: bare, in a tuple or in a list"};
}

std::optional<Finding> find_wrong_order(const GuardedCall& call, const ProbeInput& input) {
  const Outputs& expected = input->expected();
  std::vector<std::size_t> order(call.outputs.size());
  std::iota(order.begin(), order.end(), 0);
  while (order.size() <= max_permuted_outputs && std::ranges::next_permutation(order).found) {
    Outputs reordered;
    for (const std::size_t index : order) reordered.push_back(call.outputs[index]);
    if (!expected.empty() && !same_shapes(reordered, expected)) continue;
    if (!input.accepts(reordered)) continue;
    return Finding{.code = "wrong-order",
                   .message = "the outputs are right, but in the wrong order",
                   .fix = fmt::format("return them in the order {}, with shapes {}",
                                      fmt::join(order, ", "), shapes_of(reordered))};
  }
  return std::nullopt;
}

std::optional<Finding> find_wrong_dtype(const ComparedOutput& compared, const GuardedCall& call,
                                        const ProbeInput& input) {
  const at::Tensor& received = call.outputs.at(compared.index);
  if (const auto buffers = input->buffer_dtype()) {
    if (has_arithmetic(received)) return std::nullopt;
    return unlike_the_buffer(received, *buffers, Severity::Error,
                             "The board cannot compare the two");
  }
  const Outputs& expected = input->expected();
  const at::Tensor& wanted = expected.empty() ? compared.expected : expected.at(compared.index);
  if (received.dtype() == wanted.dtype()) return std::nullopt;
  const Outputs& others = expected.empty() ? call.outputs : expected;
  if (input.accepts(replacing(others, compared.index, wanted.to(received.dtype()))))
    return std::nullopt;
  const std::string name = dtype_name(wanted.scalar_type());
  return Finding{.code = "dtype-mismatch",
                 .message = fmt::format(
                     "the result is {}, in which even the right values fail. The reference's is {}",
                     dtype_name(received.scalar_type()), name),
                 .fix = "return " + name};
}

std::optional<Finding> why_incomparable(const ComparedOutput& compared) {
  const at::Tensor& received = compared.received;
  const at::Tensor& expected = compared.expected;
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
  return std::nullopt;
}

/// Those that the checker compared or, if they all agree, each output and the reference's.
std::vector<ComparedOutput> pairs_in_doubt(const GuardedCall& call, const ProbeInput& input) {
  std::vector<ComparedOutput> pairs = call.judgement.compared;
  std::erase_if(pairs, std::mem_fn(&ComparedOutput::agrees));
  if (!pairs.empty()) return pairs;
  const Outputs& expected = input->expected();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    pairs.push_back({call.outputs.at(i), expected[i], rough_tolerance, i});
  }
  return pairs;
}

}  // namespace

std::optional<Finding> find_wrong_form(const GuardedCall& call, const ProbeInput& input) {
  if (!call.lazy_type.empty()) return deferred_work(call.lazy_type);
  if (call.is_right) return std::nullopt;
  for (const auto find : {find_wrong_count, find_wrong_container, find_wrong_order}) {
    if (auto finding = find(call, input)) return finding;
  }
  for (const ComparedOutput& compared : pairs_in_doubt(call, input)) {
    std::optional<Finding> finding = why_incomparable(compared);
    if (!finding) finding = find_wrong_dtype(compared, call, input);
    if (!finding) continue;
    if (call.outputs.size() > 1) finding->output = static_cast<int>(compared.index);
    return finding;
  }
  return std::nullopt;
}

std::optional<Finding> unusual_dtype(const GuardedCall& call, const ProbeInput& input) {
  const auto buffers = input->buffer_dtype();
  if (!buffers || call.outputs.at(0).scalar_type() == buffers) return std::nullopt;
  return unlike_the_buffer(
      call.outputs.front(), *buffers, Severity::Warning,
      "The board compares only values today, and upstream has proposed to refuse it");
}

}  // namespace kettle
