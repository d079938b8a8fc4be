#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include <ATen/TensorOperators.h>

#include <fmt/ranges.h>

#include "support/text.h"
#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

/// Relative errors beyond these are not put down to rounding. The order of atomic additions makes
/// a result unrepeatable too, but only slightly.
constexpr double largest_rounding = 0.1;
constexpr double largest_unrepeatable_rounding = 1e-3;

constexpr std::int64_t listed_positions = 5;

Finding describe_unwritten(const Mismatch& mismatch, const at::Tensor& unwritten) {
  const std::int64_t total = unwritten.numel();
  const std::int64_t count = count_true(unwritten);
  const std::int64_t first = first_true(unwritten);
  Finding finding = {.code = "unwritten-output",
                     .message = fmt::format("it never writes {}, the first at index {}",
                                            mismatch.share_text(count), mismatch.index_text(first)),
                     .fix = "check the grid's size, the loops' bounds and the masks"};
  if (count == total) {
    finding.message = "it never writes to the tensor that it returns";
    finding.fix =
        "check that it returns the tensor that the kernel writes, and that the launch worked: an "
        "empty grid, or code for another architecture, fails silently";
  } else if (const std::int64_t tile = first & -first; first + count == total && count < tile) {
    finding.message += fmt::format(": the part beyond the last whole tile of {}", tile);
    finding.fix = "round the grid's size up, and mask the last tile";
  }
  return finding;
}

std::optional<Finding> find_non_finite(const Mismatch& mismatch) {
  const at::Tensor is_bad = mismatch.wrong & ~mismatch.received.isfinite();
  const std::int64_t count = count_true(is_bad);
  if (count == 0) return std::nullopt;
  const std::int64_t nans = count_true(is_bad & mismatch.received.isnan());
  return Finding{
      .code = "non-finite",
      .message = fmt::format("the result is {} in {}, the first at index {}",
                             nans == count ? "NaN"
                             : nans == 0   ? "infinite"
                                           : "NaN or infinite",
                             mismatch.share_text(count), mismatch.index_text(first_true(is_bad))),
      .fix = "look for overflow in a narrow type, a division by zero, or padding that leaks in"};
}

std::optional<Finding> find_isolated(const Mismatch& mismatch) {
  const std::int64_t count = mismatch.wrong_count;
  const at::Tensor wrong = mismatch.wrong.flatten();
  const std::int64_t neighbours = count_true(wrong.slice(0, 1) & wrong.slice(0, 0, -1));
  const bool is_handful = count <= 4 && count * 8 <= wrong.numel();
  const bool is_scattered = count * 32 <= wrong.numel() && neighbours * 2 <= count;
  if (!is_handful && !is_scattered) return std::nullopt;

  const at::Tensor found = wrong.nonzero().cpu().contiguous();
  const std::span positions(found.const_data_ptr<std::int64_t>(), count);
  std::vector<std::string> listed;
  for (const std::int64_t position : positions.first(std::min(count, listed_positions))) {
    listed.push_back(mismatch.index_text(position));
  }
  std::int64_t period = 0;
  for (const std::int64_t position : positions) period = std::gcd(period, position - positions[0]);
  const bool is_periodic = count > 2 && period >= 8;
  return Finding{
      .code = "isolated-errors",
      .message = fmt::format("it is wrong in only {}, at index {}{}{}", mismatch.share_text(count),
                             fmt::join(listed, ", "), count > listed_positions ? ", ..." : "",
                             is_periodic ? fmt::format(", all multiples of {} apart", period) : ""),
      .fix = is_periodic ? "look at the edges of each tile"
                         : "look for a bound that is off by one, so that an element is lost or "
                           "used twice"};
}

/// Plain facts, for when no pattern fits.
std::string describe_errors(const Mismatch& mismatch) {
  const at::Tensor errors = (mismatch.received - mismatch.expected).masked_select(mismatch.wrong);
  const auto [least, most] = errors.aminmax();
  const auto low = least.item<double>();
  const auto high = most.item<double>();
  const std::string count = "it is wrong in " + mismatch.share_text(mismatch.wrong_count);
  if (!mismatch.received.masked_select(mismatch.wrong).any().item<bool>()) {
    return count + ", where it gives zero";
  }
  if (high - low <= 1e-2 * std::abs(high)) return fmt::format("{}, by {:+.3g}", count, high);
  return fmt::format("{}, by {:+.3g} to {:+.3g}", count, low, high);
}

}  // namespace

Finding describe_unrepeatable(const OtherCalls& other_calls) {
  return {.code = "nondeterministic",
          .message = other_calls.first_call_was_right
                         ? "the first call is right, and a later one on the same inputs is wrong"
                         : "calls on the same inputs give different wrong results",
          .fix =
              "look for a counter or scratch buffer that is not reset between calls, and for a "
              "race: a missing barrier or atomic"};
}

Symptoms observe(const Mismatch& mismatch, const OtherCalls& other_calls) {
  Symptoms symptoms = {.map = draw_map(mismatch.wrong)};
  std::optional<Finding>& evident = symptoms.evident;
  if (other_calls.unwritten.defined()) {
    evident = describe_unwritten(mismatch, other_calls.unwritten);
  }
  if (!evident) evident = find_non_finite(mismatch);
  if (!evident && other_calls.is_unrepeatable) {
    evident = find_rounding(mismatch, largest_unrepeatable_rounding)
                  .value_or(describe_unrepeatable(other_calls));
  }
  for (const auto find_pattern : whole_patterns) {
    if (!evident) evident = find_pattern(mismatch);
  }
  if (evident) return symptoms;

  symptoms.boundaries = find_boundaries(mismatch);
  symptoms.rounding = find_rounding(mismatch, largest_rounding);
  symptoms.isolated = find_isolated(mismatch);
  symptoms.description = describe_errors(mismatch);
  return symptoms;
}

}  // namespace kettle
