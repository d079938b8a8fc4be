#include <cmath>

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>

#include <fmt/core.h>

#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

/// Any one number is some multiple of any other, so a small result is joined by other seeds'.
constexpr std::int64_t least_scaled = 6;

std::string factor_text(double factor) {
  const double inverse = 1 / std::abs(factor);
  const bool is_fraction = inverse > 1.5 && std::abs((inverse / std::round(inverse)) - 1) < 1e-4;
  return is_fraction ? fmt::format("{}1/{:.0f}", factor < 0 ? "-" : "", inverse)
                     : fmt::format("{:.5g}", factor);
}

}  // namespace

std::optional<Finding> find_scaling(const Mismatch& mismatch) {
  at::Tensor received = mismatch.received.flatten();
  at::Tensor expected = mismatch.expected.flatten();
  for (std::int64_t step = 1; expected.numel() < least_scaled; ++step) {
    const auto other = mismatch.rerun(mismatch.input.reseeded(step));
    if (!other) return std::nullopt;
    received = at::cat({received, other->received.flatten()});
    expected = at::cat({expected, other->expected.flatten()});
  }

  const auto factor = ((received * expected).sum() / expected.square().sum()).item<double>();
  const bool is_distinct = std::abs(factor - 1) > 2 * mismatch.resemblance().relative;
  if (!std::isnormal(factor) || !is_distinct) return std::nullopt;
  // At the expected scale, so that a tiny factor does not hide in the absolute tolerance.
  const bool fits = mismatch.has_boards_tolerance()
                        ? mismatch.resembles(received / factor, expected).all().item<bool>()
                        : mismatch.is_right(mismatch.received / factor);
  if (!fits) return std::nullopt;
  return Finding{
      .code = "scaled",
      .message = fmt::format("the result is {} times the right one", factor_text(factor)),
      .fix = "look for a stray or missing factor, or for work that is counted twice or left out"};
}

}  // namespace kettle
