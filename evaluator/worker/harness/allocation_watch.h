#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>
#include <c10/core/Stream.h>

namespace kettle {

/// While it lives, hears of each tensor that code on this thread asks torch for, before that code
/// gets it. The temporaries and results of torch's own operations are left out.
///
/// It listens on the dispatcher, since CUDA's allocator cannot be wrapped without the Toolkit.
class AllocationWatch {
 public:
  using Listener = std::function<void(const at::Tensor&)>;

  AllocationWatch(at::Device device, Listener listener);
  AllocationWatch(const AllocationWatch&) = delete;
  AllocationWatch& operator=(const AllocationWatch&) = delete;
  ~AllocationWatch();

 private:
  static std::unique_ptr<at::ObserverContext> on_enter(const at::RecordFunction& operation);
  static void on_exit(const at::RecordFunction& operation, at::ObserverContext* context);

  bool concerns(const at::Tensor& tensor) const;

  at::Device device_;
  Listener listener_;
  std::optional<c10::Stream> queue_;
  at::CallbackHandle handle_;
  /// How many operations are under way that are not mere ways to ask for a tensor.
  int open_operations_ = 0;
};

}  // namespace kettle
