#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "boards/case.h"
#include "result/verdict.h"
#include "worker/harness/compare.h"
#include "worker/harness/submission.h"

namespace kettle {

/// A case's arguments, once they are known to suit the task.
using Values = std::map<std::string, std::int64_t>;

struct Parameter {
  std::string name;
  std::int64_t least = INT64_MIN;
  /// Another parameter that this one cannot exceed.
  std::string at_most;
};

/// A case's inputs, and the reference's answer for them.
struct Solved {
  Inputs inputs;
  at::Tensor expected;
};

struct Distribution {
  const char* name;
  /// From standard normal values.
  at::Tensor (*make)(const at::Tensor& normal);
};

/// A built-in board's `reference.py`, in C++.
struct Reference {
  /// In the order that the board's `generate_input` takes them.
  std::vector<Parameter> parameters;
  /// How many tensors `generate` makes.
  std::size_t tuple_size = 0;
  Inputs (*generate)(const Values& values, at::Device device) = nullptr;
  /// Call it under `ReferenceSettings`. Like the board's, it may write to the output buffer.
  at::Tensor (*reference)(const Inputs& inputs) = nullptr;
  /// Null where values must be equal.
  Tolerance (*tolerance)(const Inputs& inputs) = nullptr;
  bool may_call_cublas = false;
  /// The reference without its last rounding. Null where fp64 inputs give an fp64 answer anyway.
  at::Tensor (*unrounded)(const Inputs& inputs) = nullptr;
  /// `generate` and `reference` in fewer passes, where it can, for trying many seeds. The inputs
  /// are the same bit for bit, and the answer up to the order of an fp64 sum.
  std::optional<Solved> (*solve_quickly)(const Values& values, at::Device device) = nullptr;

  // Upstream's stricter checkers, proposed in its commits 46710f0f and 386a1a4e.
  /// For the first input.
  std::vector<Distribution> stricter_data;
  /// Null where it is the board's.
  Tolerance (*stricter_tolerance)(const Inputs& inputs) = nullptr;

  /// Throws a bad-spec `UserError` for a missing, unknown or impossible argument.
  Values validate(const Arguments& arguments) const;

  /// Runs the reference in torch's deterministic mode, with cuDNN's TF32 off.
  at::Tensor run_reference(const Inputs& inputs) const;

  /// The board's `check_implementation`. Throws where that would raise.
  Verdict check(const Inputs& inputs, const Output& output,
                CheckMethod method = CheckMethod::Fastest) const;
};

/// The board's message for these reasons. Empty if there are none.
std::string mismatch_message(const std::vector<std::string>& reasons);

/// Undoes what leaving `ReferenceSettings` does to the environment.
void unset_empty_cublas_config();

/// The settings under which the board runs its references. As there, leaving turns deterministic
/// mode off even if the submission had turned it on, and leaves an unset CUBLAS_WORKSPACE_CONFIG
/// set and empty. torch then parses that in each cuBLAS call, which can delay it past the flush.
class ReferenceSettings {
 public:
  ReferenceSettings();
  ReferenceSettings(const ReferenceSettings&) = delete;
  ReferenceSettings& operator=(const ReferenceSettings&) = delete;
  ~ReferenceSettings();

 private:
  bool allowed_tf32_;
  bool cudnn_was_deterministic_;
};

}  // namespace kettle
