#pragma once

#include <optional>
#include <vector>

#include "worker/diagnose/guarded_call.h"

namespace kettle {

/// One of a call's outputs, beside a right one.
struct Comparison {
  ComparedOutput compared;
  /// Both are empty where the checker compares those two itself. Where it tests properties they
  /// are all of the call's outputs, and a right answer. The tolerance is then Kettle's own.
  Outputs received;
  Outputs right;
};

/// The outputs that make a call's result wrong. Empty if there is nothing to compare them with.
std::vector<Comparison> compare_wrong_outputs(const GuardedCall& call, const ProbeInput& input);

/// One output, be it right or wrong.
std::optional<ComparedOutput> compare_output(const GuardedCall& call, const ProbeInput& input,
                                             std::size_t index);

/// Whether the board could not tell their results apart.
bool are_alike(const GuardedCall& a, const GuardedCall& b);

/// The spacing of numbers near 1 in its dtype. Zero for integers.
double epsilon_of(const at::Tensor& tensor);

}  // namespace kettle
