#include <ATen/CPUGeneratorImpl.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/randperm.h>

#include <fmt/core.h>

#include "worker/diagnose/patterns.h"

namespace kettle {
namespace {

/// Two large samples of one distribution are alike too, once sorted. A permutation is far nearer.
constexpr double least_advantage = 20;
/// An element that lands on a near value is not counted as wrong, and leaves a gap in the ranks.
constexpr double least_matched_share = 0.9;
constexpr std::int64_t max_sample_size = 1 << 22;

double gap_once_sorted(const at::Tensor& a, const at::Tensor& b) {
  return (a.msort() - b.msort()).abs().mean().item<double>();
}

/// Between two random halves.
double gap_by_chance(const at::Tensor& values) {
  const at::Tensor sample = values.slice(0, 0, {}, (values.numel() / max_sample_size) + 1);
  const std::int64_t half = sample.numel() / 2;
  const at::Tensor order = at::randperm(sample.numel(), at::detail::createCPUGenerator(0));
  const at::Tensor shuffled = sample.take(order.to(sample.device()));
  return gap_once_sorted(shuffled.narrow(0, 0, half), shuffled.narrow(0, half, half));
}

}  // namespace

std::optional<Finding> find_permutation(const Mismatch& mismatch) {
  if (mismatch.wrong_count < 2) return std::nullopt;
  const at::Tensor received = mismatch.received.masked_select(mismatch.wrong);
  const at::Tensor expected = mismatch.expected.masked_select(mismatch.wrong);
  const std::int64_t matched = count_true(mismatch.resembles(received.msort(), expected.msort()));
  if (static_cast<double>(matched) < least_matched_share * static_cast<double>(received.numel()) ||
      gap_once_sorted(received, expected) * least_advantage >= gap_by_chance(expected)) {
    return std::nullopt;
  }
  if (!mismatch.has_boards_tolerance()) {
    const at::Tensor ranks = mismatch.expected.flatten().argsort().argsort();
    const at::Tensor by_rank = mismatch.received.flatten().msort().take(ranks);
    if (!mismatch.is_right(by_rank.view_as(mismatch.expected))) return std::nullopt;
  }
  return Finding{
      .code = "wrong-order",
      .message = fmt::format(
          "the values are right, but {} are in another's place, the first at index {}",
          mismatch.share_text(mismatch.wrong_count), mismatch.index_text(mismatch.first_wrong)),
      .fix = "look for a sort that is missing or unfinished, or a swizzle that is not undone"};
}

}  // namespace kettle
