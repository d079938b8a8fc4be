#include <array>

#include <ATen/TensorOperators.h>

#include <fmt/core.h>

#include "support/text.h"
#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

/// Near 1, so that an error of logic stays as it was, yet several steps even of bfloat16 from it.
constexpr std::array nudges = {1.043, 0.961, 1.027};
constexpr double least_erratic_change = 0.3;

/// Rounding errors come out quite differently when the inputs change a little. Others do not.
bool is_erratic(const Mismatch& mismatch) {
  const auto relative_errors = [&](const at::Tensor& received, const at::Tensor& expected) {
    return (received - expected).masked_select(mismatch.wrong) / expected.norm();
  };
  const at::Tensor errors = relative_errors(mismatch.received, mismatch.expected);
  for (const double nudge : nudges) {
    Inputs tensors = mismatch.input->tensors();
    for (at::Tensor& tensor : tensors) {
      if (tensor.is_floating_point()) tensor = tensor * nudge;
    }
    const ProbeInput nudged = mismatch.input.with_tensors(tensors);
    const at::Tensor result = mismatch.rerun(nudged);
    if (!result.defined()) return false;
    const at::Tensor change = relative_errors(result, nudged->expected().to(at::kDouble)) - errors;
    if ((change.norm() / errors.norm()).item<double>() > least_erratic_change) return true;
  }
  return false;
}

}  // namespace

std::optional<Finding> find_rounding(const Mismatch& mismatch, double largest_error) {
  const auto& tolerance = mismatch.tolerance;
  if (!tolerance || !mismatch.input.knows_answers()) return std::nullopt;
  const at::Tensor errors = (mismatch.received - mismatch.expected).abs();
  const auto all_within = [&](const at::Tensor& bound) {
    return !(mismatch.wrong & errors.le(bound).logical_not()).any().item<bool>();
  };
  const at::Tensor magnitude = mismatch.expected.abs();
  const at::Tensor typical = magnitude.square().mean().sqrt();
  const bool is_last_digit = all_within(magnitude * (2 * mismatch.epsilon));
  if (!is_last_digit &&
      !(all_within(magnitude.maximum(typical) * largest_error) && is_erratic(mismatch))) {
    return std::nullopt;
  }

  const at::Tensor exact = mismatch.input->expected_in_fp64();
  const auto own_error = (mismatch.received - exact).abs().max().item<double>();
  const auto references_error = (mismatch.expected - exact).abs().max().item<double>();
  const bool reference_is_as_rough = own_error <= 1.5 * references_error;
  return Finding{
      .code = "rounding",
      .message = fmt::format(
          "rounding puts {} out of tolerance, the worst at {} of it. Against fp64, the result is "
          "off by up to {:.2g} and the board's reference by {:.2g}",
          mismatch.share_text(mismatch.wrong_count),
          percent(share_of_tolerance(mismatch.received, mismatch.expected, *tolerance)), own_error,
          references_error),
      .fix =
          reference_is_as_rough
              ? "the reference is no more exact, so only rounding as it does will pass: the same "
                "order of sums and the same dtypes. On another GPU it may round differently"
              : "compute and accumulate in a wider type, or add in a tree instead of a chain"};
}

}  // namespace kettle
