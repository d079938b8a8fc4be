#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/task.h"

namespace kettle {

/// One case's inputs and the right answer. No submission is ever given these tensors.
class Problem {
 public:
  Problem(const Task& task, Values values, at::Device device);

  /// The same case, with `step` added to its seed.
  Problem reseeded(std::int64_t step) const;
  Problem with_inputs(Inputs inputs) const;

  const Task& task() const { return *task_; }
  /// Ends with the output buffer, whose contents mean nothing.
  const Inputs& inputs() const { return inputs_; }
  const at::Tensor& buffer() const { return inputs_.back(); }
  const at::Tensor& expected() const { return expected_; }
  const std::optional<Tolerance>& tolerance() const { return tolerance_; }
  at::Device device() const { return buffer().device(); }
  std::int64_t input_bytes() const;

  /// Whether the board's checker would pass it, without raising.
  bool accepts(const Output& output) const;

 private:
  void solve();

  const Task* task_;
  Values values_;
  Inputs inputs_;
  at::Tensor expected_;
  std::optional<Tolerance> tolerance_;
};

/// Whether a built-in checker would pass `received` as `wanted`, without raising.
bool agree(const at::Tensor& received, const at::Tensor& wanted,
           const std::optional<Tolerance>& tolerance);

/// The largest error, over what the tolerance allows at that element. Infinite for a NaN.
double share_of_tolerance(const at::Tensor& received, const at::Tensor& expected,
                          const Tolerance& tolerance);

/// A dense tensor's bytes, in the order that memory has them.
at::Tensor memory_of(const at::Tensor& tensor);

/// A tensor's elements in row-major order, as bytes.
at::Tensor bytes_of(const at::Tensor& tensor);

bool same_bits(const at::Tensor& a, const at::Tensor& b);

}  // namespace kettle
