#include "worker/diagnose/mismatch.h"

#include <algorithm>

#include "support/text.h"

namespace kettle {
namespace {

constexpr double widest_resemblance = 1e-3;

double epsilon_of(const at::Tensor& tensor) {
  switch (tensor.scalar_type()) {
    case at::kBFloat16: return 0x1p-7;
    case at::kHalf: return 0x1p-10;
    case at::kFloat: return 0x1p-23;
    case at::kDouble: return 0x1p-52;
    default: return 0;
  }
}

}  // namespace

Mismatch::Mismatch(const ComparedOutput& compared, const ProbeInput& called_on,
                   GuardedCaller& called_by)
    : input(called_on),
      caller(called_by),
      tolerance(compared.tolerance),
      received(compared.received.to(compared.expected.device(), at::kDouble)
                   .reshape_as(compared.expected)
                   .contiguous()),
      expected(compared.expected.to(at::kDouble).contiguous()),
      wrong(mismatch_mask(compared.received.reshape_as(expected), compared.expected, tolerance)
                .contiguous()),
      wrong_count(count_true(wrong)),
      first_wrong(first_true(wrong)),
      last_wrong(last_true(wrong)),
      epsilon(tolerance ? std::max(epsilon_of(compared.received), epsilon_of(compared.expected))
                        : 0) {}

at::Tensor Mismatch::rerun(const ProbeInput& other) const {
  const at::Tensor again = caller.call(other).tensor();
  if (!again.defined() || again.numel() != received.numel()) return {};
  return again.to(other.device(), at::kDouble).reshape_as(other->expected());
}

Tolerance Mismatch::resemblance() const {
  const Tolerance board = tolerance.value_or(Tolerance{1e-12, 0});
  return {.relative = std::max(std::min(board.relative, widest_resemblance), 2 * epsilon),
          .absolute = board.absolute};
}

at::Tensor Mismatch::resembles(const at::Tensor& a, const at::Tensor& b) const {
  return a.isclose(b, resemblance().relative, resemblance().absolute);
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
