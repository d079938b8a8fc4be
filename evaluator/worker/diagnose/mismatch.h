#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "worker/diagnose/comparison.h"

namespace kettle {

/// A result of the right size with wrong values, ready for patterns to be tried on it.
struct Mismatch {
  Mismatch(Comparison compared, const ProbeInput& called_on, GuardedCaller& called_by);

  const ProbeInput& input;
  GuardedCaller& caller;
  Comparison comparison;
  std::optional<Tolerance> tolerance = comparison.compared.tolerance;
  /// In fp64, with the expected shape, and contiguous.
  at::Tensor received;
  at::Tensor expected;
  /// By `tolerance`.
  at::Tensor wrong;
  std::int64_t wrong_count;
  /// Row-major positions of the first and last wrong elements.
  std::int64_t first_wrong;
  std::int64_t last_wrong;
  /// The spacing of numbers near 1 in the coarser of the two dtypes. Zero for integers.
  double epsilon;

  bool has_boards_tolerance() const { return comparison.right.empty(); }

  /// This output for another input, as `received` and `expected` are.
  std::optional<ComparedOutput> rerun(const ProbeInput& other) const;

  /// Tests a guess at the fault, given the result with that undone. A checker that tests
  /// properties is asked again.
  bool is_right(const at::Tensor& undone) const;

  /// The elements but for right zeros, which a triangular or sparse result gets for nothing.
  at::Tensor telling() const;

  /// Where `a` is `b` but for rounding. That is the board's tolerance, unless it is very wide or
  /// finer than the dtype.
  at::Tensor resembles(const at::Tensor& a, const at::Tensor& b) const;
  Tolerance resemblance() const;

  /// "(3, 7)", or "37" in one dimension.
  std::string index_text(std::int64_t position) const;
  /// "37 of 1024 elements".
  std::string share_text(std::int64_t count) const;
};

std::int64_t count_true(const at::Tensor& mask);

/// The row-major positions of the first and last true elements, of which there must be one.
std::int64_t first_true(const at::Tensor& mask);
std::int64_t last_true(const at::Tensor& mask);

}  // namespace kettle
