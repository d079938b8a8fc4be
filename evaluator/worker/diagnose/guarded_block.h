#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <ATen/core/Tensor.h>

namespace kettle {

/// Memory for one tensor, between two guard zones that nothing should touch.
class GuardedBlock {
 public:
  /// Sized for `tensor`'s storage. Blocks of different `serial` start at different addresses, even
  /// when the allocator hands the same memory out again.
  GuardedBlock(std::string name, const at::Tensor& tensor, std::int64_t serial = 0);

  /// Makes this block the tensor's storage, without copying. The tensor keeps it alive.
  void lend_to(const at::Tensor& tensor) const;
  bool is_lent() const { return memory_.use_count() > 1; }

  const std::string& name() const { return name_; }
  /// As bytes.
  at::Tensor contents() const { return memory_.narrow(0, start_, size_); }

  void fill_guards(std::uint8_t fill);

  /// Says what has been written to the guards since they were filled, if anything.
  std::optional<std::string> damage() const;

 private:
  at::Tensor guard_before() const { return memory_.narrow(0, 0, start_); }
  at::Tensor guard_after() const { return memory_.slice(0, start_ + size_); }

  std::string name_;
  std::int64_t element_size_;
  std::int64_t start_;
  std::int64_t size_;
  at::Tensor memory_;
  std::uint8_t fill_ = 0;
};

}  // namespace kettle
