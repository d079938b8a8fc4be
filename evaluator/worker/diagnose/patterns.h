#pragma once

#include <optional>
#include <vector>

#include "worker/diagnose/causes.h"
#include "worker/diagnose/mismatch.h"

// Each pattern is a claim about the whole result, and is reported only if the tensors bear it out.

namespace kettle {

std::optional<Finding> find_transposition(const Mismatch& mismatch);
std::optional<Finding> find_reversal(const Mismatch& mismatch);
std::optional<Finding> find_shift(const Mismatch& mismatch);
/// The right values in any other order.
std::optional<Finding> find_permutation(const Mismatch& mismatch);

/// The right values times one factor.
std::optional<Finding> find_scaling(const Mismatch& mismatch);

std::optional<Region> find_region(const Mismatch& mismatch);

/// Errors of at most `largest_error`, relative to the result's magnitude, that behave as rounding.
std::optional<Finding> find_rounding(const Mismatch& mismatch, double largest_error);

/// Errors too small for a term that is lost or used twice. Only for a few, scattered ones.
std::optional<Finding> find_slight_errors(const Mismatch& mismatch);

std::vector<Boundary> find_boundaries(const Mismatch& mismatch);

/// Empty for a lone element.
MismatchMap draw_map(const at::Tensor& wrong);

/// Of the first wrong matrix in a batch. Empty for any other shape, or where it would show nothing.
MismatchMap draw_matrix_map(const at::Tensor& wrong);

/// What else is known of a wrong result, from calls under other conditions.
struct OtherCalls {
  /// For each output, the elements that kept whatever the buffer held. Empty if there are none.
  Outputs unwritten;
  /// Whether another call on the same inputs gave a result that the board would tell apart.
  bool is_unrepeatable = false;
  bool first_call_was_right = false;
};

Finding describe_unrepeatable(const OtherCalls& other_calls);

/// Of the wrong output that tells the most.
Symptoms observe(const GuardedCall& wrong, const ProbeInput& input, GuardedCaller& caller,
                 const OtherCalls& other_calls);

}  // namespace kettle
