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
/// A little over bfloat16's spacing.
constexpr double slight_error = 0.01;
/// Fewer could be exact in a narrow type by chance.
constexpr std::int64_t least_narrow_values = 8;

/// Rounding errors come out quite differently when the inputs change a little. Others do not.
bool is_erratic(const Mismatch& mismatch) {
  const auto relative_errors = [&](const at::Tensor& received, const at::Tensor& expected) {
    return (received - expected).masked_select(mismatch.wrong) / expected.norm();
  };
  const at::Tensor errors = relative_errors(mismatch.received, mismatch.expected);
  for (const double nudge : nudges) {
    Inputs tensors = mismatch.input->tensors();
    for (at::Tensor& tensor : tensors) {
      if (tensor.is_floating_point() && has_arithmetic(tensor)) tensor = tensor * nudge;
    }
    const auto nudged = mismatch.rerun(mismatch.input.with_tensors(tensors));
    if (!nudged) return false;
    const at::Tensor change = relative_errors(nudged->received, nudged->expected) - errors;
    if ((change.norm() / errors.norm()).item<double>() > least_erratic_change) return true;
  }
  return false;
}

/// A type that holds every value of the result, and not of the right one.
const char* narrow_type_of(const Mismatch& mismatch) {
  if (mismatch.wrong_count < least_narrow_values) return nullptr;
  for (const auto& [dtype, name] :
       {std::pair(at::kBFloat16, "bf16"), std::pair(at::kHalf, "fp16")}) {
    const auto holds = [type = dtype](const at::Tensor& values) {
      return values.to(type).to(at::kDouble).equal(values);
    };
    if (holds(mismatch.received) && !holds(mismatch.expected)) return name;
  }
  return nullptr;
}

std::string extent_of_errors(const Mismatch& mismatch) {
  if (mismatch.has_boards_tolerance() && mismatch.tolerance) {
    const double share =
        share_of_tolerance(mismatch.received, mismatch.expected, *mismatch.tolerance);
    return fmt::format("rounding puts {} out of tolerance, the worst at {} of it",
                       mismatch.share_text(mismatch.wrong_count), percent(share));
  }
  const at::Tensor worst = (mismatch.received - mismatch.expected).abs().max();
  return fmt::format(
      "rounding puts it off by up to {:.2g} of its largest value, which is more than the checker "
      "allows",
      (worst / mismatch.expected.abs().max()).item<double>());
}

Finding describe_rounding(const Mismatch& mismatch) {
  Finding finding = {
      .code = "rounding",
      .message = extent_of_errors(mismatch),
      .fix = "compute and accumulate in a wider type, or add in a tree instead of a chain"};
  if (const char* type = narrow_type_of(mismatch)) {
    finding.message += fmt::format(". Every value is exact in {}", type);
  }
  const Outputs wide =
      mismatch.has_boards_tolerance() ? mismatch.input->expected_in_fp64() : Outputs();
  const std::size_t index = mismatch.comparison.compared.index;
  if (index >= wide.size() || wide[index].numel() != mismatch.expected.numel()) return finding;

  const at::Tensor exact = wide[index].to(mismatch.expected.device()).reshape_as(mismatch.expected);
  const auto own_error = (mismatch.received - exact).abs().max().item<double>();
  const auto references_error = (mismatch.expected - exact).abs().max().item<double>();
  finding.message += fmt::format(
      ". Against fp64, the result is off by up to {:.2g} and the board's reference by {:.2g}",
      own_error, references_error);
  if (own_error <= 1.5 * references_error) {
    finding.fix =
        "the reference is no more exact, so only rounding as it does will pass: the same order of "
        "sums and the same dtypes. On another GPU it may round differently";
  }
  return finding;
}

bool all_within(const Mismatch& mismatch, const at::Tensor& bound) {
  const at::Tensor errors = (mismatch.received - mismatch.expected).abs();
  const std::int64_t beyond = count_true(mismatch.wrong & errors.le(bound).logical_not());
  // A few parts of a factorisation, such as the vectors of close eigenvalues, magnify any error.
  return beyond <= (mismatch.has_boards_tolerance() ? 0 : mismatch.wrong_count / 10);
}

}  // namespace

std::optional<Finding> find_rounding(const Mismatch& mismatch, double largest_error) {
  if (mismatch.epsilon == 0) return std::nullopt;
  const at::Tensor magnitude = mismatch.expected.abs();
  const at::Tensor typical = magnitude.square().sum().div(mismatch.telling().sum()).sqrt();
  const bool is_rounding = all_within(mismatch, magnitude * (2 * mismatch.epsilon)) ||
                           (all_within(mismatch, magnitude.maximum(typical) * largest_error) &&
                            (narrow_type_of(mismatch) || is_erratic(mismatch)));
  return is_rounding ? std::optional(describe_rounding(mismatch)) : std::nullopt;
}

std::optional<Finding> find_slight_errors(const Mismatch& mismatch) {
  if (mismatch.epsilon == 0 || !all_within(mismatch, mismatch.expected.abs() * slight_error)) {
    return std::nullopt;
  }
  return describe_rounding(mismatch);
}

}  // namespace kettle
