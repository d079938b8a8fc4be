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
  if (auto slight = is_periodic ? std::nullopt : find_slight_errors(mismatch)) return slight;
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

std::optional<Finding> find_evident(const Mismatch& mismatch, const OtherCalls& other_calls,
                                    const std::optional<Region>& region) {
  if (!other_calls.unwritten.empty()) {
    const at::Tensor& gaps = other_calls.unwritten.at(mismatch.comparison.compared.index);
    if (gaps.any().item<bool>()) return describe_unwritten(mismatch, gaps);
  }
  if (auto finding = find_non_finite(mismatch)) return finding;
  if (other_calls.is_unrepeatable) {
    return find_rounding(mismatch, largest_unrepeatable_rounding)
        .value_or(describe_unrepeatable(other_calls));
  }
  for (const auto find : {find_transposition, find_reversal, find_scaling}) {
    if (auto finding = find(mismatch)) return finding;
  }
  // One row or entry that holds its neighbour's values is no shift of the result.
  if (region && region->is_distinct) return std::nullopt;
  if (auto finding = find_shift(mismatch)) return finding;
  return find_permutation(mismatch);
}

Symptoms observe_output(const Mismatch& mismatch, const OtherCalls& other_calls) {
  const std::optional<Region> region = find_region(mismatch);
  Symptoms symptoms = {.map = draw_map(mismatch.wrong),
                       .matrix_map = draw_matrix_map(mismatch.wrong),
                       .evident = find_evident(mismatch, other_calls, region)};
  if (symptoms.evident) return symptoms;

  symptoms.rounding = find_rounding(mismatch, largest_rounding);
  // Where rounding fails only some entries of a batch, the others show no error at all.
  if (mismatch.has_boards_tolerance() || !symptoms.rounding)
    symptoms.boundaries = find_boundaries(mismatch);
  symptoms.region = region;
  symptoms.isolated = find_isolated(mismatch);
  symptoms.description = describe_errors(mismatch);
  return symptoms;
}

int how_telling(const Symptoms& symptoms) {
  if (symptoms.evident) return 3;
  if (symptoms.rounding || symptoms.region) return 2;
  return symptoms.isolated ? 1 : 0;
}

Finding without_comparison(const GuardedCall& wrong, const ProbeInput& input) {
  const std::string says = ". It says: " + wrong.judgement.verdict.value_or(Verdict()).error;
  if (input->expected().empty()) {
    return {.code = "unexplained",
            .message =
                "the task has no ref_kernel that runs, and its checker compares with no "
                "expected tensor, so no pattern can be tried" +
                says,
            .fix = "add a ref_kernel to the task's reference.py, or read its check_implementation"};
  }
  if (!input.accepts(input->expected())) {
    return {.code = "unexplained",
            .message = "the checker refuses the task's own ref_kernel too on this case" + says,
            .fix = "try another case, or mend the task"};
  }
  return {.code = "unexplained",
          .message = "no one output differs from the reference's enough to fail the checker" + says,
          .fix = "read check_implementation in the task's reference.py"};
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

Symptoms observe(const GuardedCall& wrong, const ProbeInput& input, GuardedCaller& caller,
                 const OtherCalls& other_calls) {
  std::optional<Symptoms> best;
  for (const Comparison& comparison : compare_wrong_outputs(wrong, input)) {
    Symptoms symptoms = observe_output(Mismatch(comparison, input, caller), other_calls);
    if (wrong.outputs.size() > 1) symptoms.output = static_cast<int>(comparison.compared.index);
    if (!best || how_telling(symptoms) > how_telling(*best)) best = std::move(symptoms);
    if (best->evident) break;
  }
  Symptoms symptoms =
      best ? *best
           : Symptoms{.evident = other_calls.is_unrepeatable ? describe_unrepeatable(other_calls)
                                                             : without_comparison(wrong, input)};
  symptoms.needs_probes = other_calls.first_call_was_right;
  return symptoms;
}

}  // namespace kettle
