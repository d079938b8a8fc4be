#include "worker/diagnose/mismatch.h"

#include <algorithm>
#include <cmath>

#include <ATen/TensorOperators.h>

#include "support/text.h"

namespace kettle {
namespace {

constexpr double widest_resemblance = 1e-3;
constexpr double widest_norm_gap = 0.1;

ComparedOutput in_fp64(ComparedOutput compared) {
  compared.expected = compared.expected.to(at::kDouble).contiguous();
  compared.received = compared.received.to(compared.expected.device(), at::kDouble)
                          .reshape_as(compared.expected)
                          .contiguous();
  return compared;
}

}  // namespace

Mismatch::Mismatch(Comparison compared, const ProbeInput& called_on, GuardedCaller& called_by)
    : input(called_on),
      caller(called_by),
      comparison(std::move(compared)),
      received(in_fp64(comparison.compared).received),
      expected(comparison.compared.expected.to(at::kDouble).contiguous()),
      wrong(mismatch_mask(comparison.compared.received.reshape_as(expected),
                          comparison.compared.expected, tolerance)
                .contiguous()),
      wrong_count(count_true(wrong)),
      first_wrong(first_true(wrong)),
      last_wrong(last_true(wrong)),
      epsilon(tolerance ? std::max(epsilon_of(comparison.compared.received),
                                   epsilon_of(comparison.compared.expected))
                        : 0) {}

std::optional<ComparedOutput> Mismatch::rerun(const ProbeInput& other) const {
  const auto again = compare_output(caller.call(other), other, comparison.compared.index);
  const bool is_like_this = again && again->received.numel() == received.numel() &&
                            again->expected.is_same_size(expected);
  return is_like_this ? std::optional(in_fp64(*again)) : std::nullopt;
}

bool Mismatch::is_right(const at::Tensor& undone) const {
  if (has_boards_tolerance()) return resembles(undone, expected).all().item<bool>();
  // A checker can pass nonsense that overflows in it. Right answers are all of much the same size.
  const auto norm_ratio = (undone.norm() / expected.norm()).item<double>();
  if (std::abs(norm_ratio - 1) > widest_norm_gap) return false;
  const std::size_t index = comparison.compared.index;
  const at::Tensor as_returned = undone.to(comparison.compared.received.dtype()).contiguous();
  // The others may have the same fault, or belong with this one.
  return input.accepts(replacing(comparison.right, index, as_returned)) ||
         (comparison.right.size() > 1 &&
          input.accepts(replacing(comparison.received, index, as_returned)));
}

Tolerance Mismatch::resemblance() const {
  const Tolerance board = tolerance.value_or(Tolerance{1e-12, 0});
  return {.relative = std::max(std::min(board.relative, widest_resemblance), 2 * epsilon),
          .absolute = board.absolute};
}

at::Tensor Mismatch::resembles(const at::Tensor& a, const at::Tensor& b) const {
  return a.isclose(b, resemblance().relative, resemblance().absolute);
}

at::Tensor Mismatch::telling() const {
  const at::Tensor is_nonzero = expected.ne(0);
  return wrong | is_nonzero | ~is_nonzero.any();
}

std::string Mismatch::index_text(std::int64_t position) const {
  if (expected.dim() < 2) return std::to_string(position);
  return python_tuple(unravel(position, expected.sizes()));
}

std::string Mismatch::share_text(std::int64_t count) const {
  return fmt::format("{} of {}", count, counted(expected.numel(), "element"));
}

std::int64_t count_true(const at::Tensor& mask) {
  return mask.count_nonzero().item<std::int64_t>();
}

std::int64_t first_true(const at::Tensor& mask) {
  return mask.to(at::kByte).argmax().item<std::int64_t>();  // Ties go to the first.
}

std::int64_t last_true(const at::Tensor& mask) {
  return mask.numel() - 1 - first_true(mask.flatten().flip(0));
}

}  // namespace kettle
