#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ATen/core/Tensor.h>

#include "worker/harness/loop/check_method.h"

namespace kettle {

/// An element is wrong if |received - expected| > absolute + relative * |expected|, or if only one
/// of the two is NaN, +inf or -inf.
struct Tolerance {
  double relative = 1e-5;
  double absolute = 1e-8;
};

/// The official message for tensors of different shapes.
inline constexpr const char* size_mismatch = "SIZE MISMATCH";

/// The board's reasons for rejecting `received`, word for word; none if it passes. Without a
/// tolerance the values must be equal, and the shapes need only broadcast.
std::vector<std::string> list_mismatches(const at::Tensor& received, const at::Tensor& expected,
                                         const std::optional<Tolerance>& tolerance,
                                         CheckMethod method = CheckMethod::Fastest,
                                         std::int64_t max_listed = 5);

/// Which elements are wrong, by the board's own sequence of ATen operations. Each rounds in its own
/// dtype, so this defines the answer at the tolerance's edge.
at::Tensor mismatch_mask(const at::Tensor& received, const at::Tensor& expected,
                         const std::optional<Tolerance>& tolerance);

/// The index of the element at a row-major position.
std::vector<std::int64_t> unravel(std::int64_t position, at::IntArrayRef shape);

struct Mismatches {
  std::int64_t count = 0;
  /// The row-major positions of the first few.
  std::vector<std::int64_t> first;

  bool operator==(const Mismatches&) const = default;
};

Mismatches mismatches_in(const at::Tensor& mask, std::int64_t max_listed);

/// What `mismatch_mask` would give, in one pass and with no full-size temporary. Nothing where
/// that kernel does not apply: off the GPU, or for unusual layouts and dtypes.
std::optional<Mismatches> fused_mismatches(const at::Tensor& received, const at::Tensor& expected,
                                           const Tolerance& tolerance, std::int64_t max_listed);

}  // namespace kettle
