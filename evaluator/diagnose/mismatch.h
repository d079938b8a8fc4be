#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "diagnose/problem.h"
#include "harness/own_task.h"

namespace kettle {

/// A result of the right size with wrong values, ready for patterns to be tried on it.
struct Mismatch {
  /// Calls the submission on other inputs. Undefined if what came back cannot be compared.
  using Rerun = std::function<at::Tensor(const Problem&)>;

  explicit Mismatch(const Compared& compared, const Problem* posed = nullptr, Rerun run_again = {});

  /// Null under a task's own checker, which cannot be asked about other inputs.
  const Problem* problem;
  Rerun rerun;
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
