#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "worker/diagnose/guarded_call.h"

namespace kettle {

/// A result of the right size with wrong values, ready for patterns to be tried on it.
struct Mismatch {
  Mismatch(const ComparedOutput& compared, const ProbeInput& called_on, GuardedCaller& called_by);

  const ProbeInput& input;
  GuardedCaller& caller;
  std::optional<Tolerance> tolerance;
  /// In fp64, with the expected shape, and contiguous.
  at::Tensor received;
  at::Tensor expected;
  /// By the board's own checker.
  at::Tensor wrong;
  std::int64_t wrong_count;
  /// Row-major positions of the first and last wrong elements.
  std::int64_t first_wrong;
  std::int64_t last_wrong;
  /// The spacing of numbers near 1 in the coarser of the two dtypes. Zero for integers.
  double epsilon;

  /// The result for another input that knows its answer, as `received` is. Undefined if it cannot
  /// be compared.
  at::Tensor rerun(const ProbeInput& other) const;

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
