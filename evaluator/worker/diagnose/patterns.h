#pragma once

#include <array>
#include <optional>
#include <vector>

#include "worker/diagnose/causes.h"
#include "worker/diagnose/mismatch.h"

// Each pattern is a claim about the whole result, and is reported only if the tensors bear it out.

namespace kettle {

/// The right values in other places: transposed, reversed or shifted.
std::optional<Finding> find_rearrangement(const Mismatch& mismatch);

/// The right values times one factor.
std::optional<Finding> find_scaling(const Mismatch& mismatch);

/// Those that explain a result on their own, in the order that they are tried.
inline constexpr std::array whole_patterns = {find_rearrangement, find_scaling};

/// Errors of at most `largest_error`, relative to the result's magnitude, that behave as rounding.
std::optional<Finding> find_rounding(const Mismatch& mismatch, double largest_error);

std::vector<Boundary> find_boundaries(const Mismatch& mismatch);

/// Empty for a lone element.
MismatchMap draw_map(const at::Tensor& wrong);

/// What else is known of a wrong result, from calls under other conditions.
struct OtherCalls {
  /// The elements that kept whatever the buffer held. Undefined if there are none.
  at::Tensor unwritten;
  /// Whether another call on the same inputs gave a result that the board would tell apart.
  bool is_unrepeatable = false;
  bool first_call_was_right = false;
};

Finding describe_unrepeatable(const OtherCalls& other_calls);

Symptoms observe(const Mismatch& mismatch, const OtherCalls& other_calls);

}  // namespace kettle
