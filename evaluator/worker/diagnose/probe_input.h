#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "worker/tasks/task.h"

namespace kettle {

/// Bytes that no right answer is made of. The first is NaN in every float type and -1 as an
/// integer. The second is huge, for code that a NaN passes through unnoticed, such as `max`.
inline constexpr std::uint8_t nan_poison = 0xFF;
inline constexpr std::uint8_t huge_poison = 0x7B;

/// What a tensor that a submission gets is for. It may write to any but an input.
enum class Role : std::uint8_t { Input, Zeroed, Buffer };

/// A task's case, with what each of its tensors is for.
class ProbeInput {
 public:
  /// A task does not say which tensors are for output. Those that its generator leaves
  /// uninitialised are, and those that it leaves zeroed may be.
  ProbeInput(Task& task, Arguments arguments, at::Device device);

  /// Some generators fill an output buffer with noise. It shows in that the submission returns it
  /// and the reference ignores it. Returns whether any of these arguments was such a one.
  bool find_buffers_among(const std::vector<std::size_t>& returned);

  /// The same case, with `step` added to its seed.
  ProbeInput reseeded(std::int64_t step) const;

  ProbeInput with_tensors(const Inputs& tensors) const;

  Case* operator->() const { return case_.get(); }
  const std::vector<Role>& roles() const { return roles_; }
  at::Device device() const { return device_; }
  const Arguments& arguments() const { return arguments_; }
  bool accepts(const Outputs& outputs) const { return case_->judge(outputs).passed(); }

 private:
  Task* task_;
  Arguments arguments_;
  at::Device device_;
  std::shared_ptr<Case> case_;
  std::vector<Role> roles_;
};

/// The largest error, over what the tolerance allows at that element. Infinite for a NaN.
double share_of_tolerance(const at::Tensor& received, const at::Tensor& expected,
                          const Tolerance& tolerance);

/// A dense tensor's bytes, in the order that memory has them.
at::Tensor memory_of(const at::Tensor& tensor);

/// A tensor's elements in row-major order, as bytes.
at::Tensor bytes_of(const at::Tensor& tensor);

bool same_bits(const at::Tensor& a, const at::Tensor& b);
bool same_bits(const Outputs& a, const Outputs& b);

bool same_shapes(const Outputs& a, const Outputs& b);

/// Whether torch can subtract and compare its elements.
bool has_arithmetic(const at::Tensor& tensor);

/// `outputs`, with this in the place of one.
Outputs replacing(Outputs outputs, std::size_t index, const at::Tensor& other);

}  // namespace kettle
