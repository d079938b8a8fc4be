#include <cstdlib>
#include <set>

#include <ATen/TensorOperators.h>
#include <ATen/ops/tensor.h>

#include <fmt/core.h>

#include "support/text.h"
#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

/// Fewer could match one of the many shifts by chance.
constexpr std::int64_t least_shifted = 8;
/// A shift within each row leaves the rows' edges unexplained.
constexpr double least_shifted_share = 0.85;
constexpr std::int64_t shift_sample_size = 256;

std::vector<std::int64_t> plausible_shifts(const at::Tensor& expected) {
  std::set<std::int64_t> shifts;
  const auto add = [&](std::int64_t shift) {
    if (shift <= expected.numel() / 2) shifts.insert({shift, -shift});
  };
  for (const std::int64_t stride : expected.strides()) {
    for (std::int64_t steps = 1; steps <= 64; ++steps) add(steps * stride);
    for (std::int64_t steps = 128; steps < expected.numel(); steps *= 2) add(steps * stride);
  }
  return {shifts.begin(), shifts.end()};
}

/// The shift with the least median error on a sample of the wrong elements.
std::int64_t likeliest_shift(const Mismatch& mismatch) {
  const at::Tensor expected = mismatch.expected.flatten();
  const at::Tensor shifts = at::tensor(plausible_shifts(mismatch.expected)).to(expected.device());
  const std::int64_t step = (mismatch.wrong_count / shift_sample_size) + 1;
  const at::Tensor positions = mismatch.wrong.flatten().nonzero().flatten().slice(0, 0, {}, step);
  const at::Tensor sources = (positions - shifts.unsqueeze(1)).clamp(0, expected.numel() - 1);
  const at::Tensor errors = (mismatch.received.take(positions) - expected.take(sources)).abs();
  return shifts[std::get<0>(errors.cpu().median(1)).argmin().item().toLong()].item().toLong();
}

std::string distance_text(const at::Tensor& expected, std::int64_t distance) {
  for (std::int64_t dim = 0; dim + 1 < expected.dim(); ++dim) {
    if (expected.size(dim) > 1 && distance % expected.stride(dim) == 0) {
      return fmt::format("{} along dimension {}", counted(distance / expected.stride(dim), "place"),
                         dim);
    }
  }
  return counted(distance, "place");
}

}  // namespace

std::optional<Finding> find_shift(const Mismatch& mismatch) {
  if (mismatch.wrong_count < least_shifted) return std::nullopt;
  const std::int64_t shift = likeliest_shift(mismatch);
  const std::int64_t begin = std::max(mismatch.first_wrong, shift);
  const std::int64_t end = std::min(mismatch.last_wrong + 1, mismatch.expected.numel() + shift);
  if (end - begin < least_shifted) return std::nullopt;

  const at::Tensor fits =
      mismatch.resembles(mismatch.received.flatten().slice(0, begin, end),
                         mismatch.expected.flatten().slice(0, begin - shift, end - shift));
  const at::Tensor wrong = mismatch.wrong.flatten().slice(0, begin, end);
  const at::Tensor mended = fits & wrong;
  const std::int64_t explained = count_true(mended);
  // A zero fits any other zero.
  const std::int64_t proven =
      count_true(mended & mismatch.received.flatten().slice(0, begin, end).ne(0));
  const auto is_most = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) >= least_shifted_share * static_cast<double>(whole);
  };
  if (proven < least_shifted || !is_most(count_true(fits), end - begin) ||
      !is_most(explained, count_true(wrong)) ||
      !is_most(explained + std::abs(shift), mismatch.wrong_count)) {
    return std::nullopt;
  }
  return Finding{
      .code = "shifted",
      .message = fmt::format(
          "the values are right, but {} {}, from index {} to {}",
          distance_text(mismatch.expected, std::abs(shift)), shift > 0 ? "late" : "early",
          mismatch.index_text(mismatch.first_wrong), mismatch.index_text(mismatch.last_wrong)),
      .fix =
          "look for an index that is off by that much, or an exclusive bound or scan where an "
          "inclusive one belongs"};
}

}  // namespace kettle
