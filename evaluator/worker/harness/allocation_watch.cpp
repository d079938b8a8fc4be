#include "worker/harness/allocation_watch.h"

#include <algorithm>
#include <array>
#include <string_view>

#include <ATen/DeviceAccelerator.h>
#include <c10/core/impl/TorchDispatchModeTLS.h>

namespace kettle {
namespace {

/// torch's callbacks are plain functions.
thread_local AllocationWatch* current_watch = nullptr;

bool computes(std::string_view name) {
  constexpr std::array factories = {"aten::empty", "aten::full", "aten::new_", "aten::ones",
                                    "aten::zeros"};
  return name.starts_with("aten::") && std::ranges::none_of(factories, [&](const char* start) {
           return name.starts_with(start);
         });
}

std::optional<c10::Stream> current_queue(at::Device device) {
  if (!device.is_cuda()) return std::nullopt;
  return at::accelerator::getCurrentStream(device.index());
}

}  // namespace

AllocationWatch::AllocationWatch(at::Device device, Listener listener)
    : device_(device),
      listener_(std::move(listener)),
      queue_(current_queue(device)),
      handle_(at::addThreadLocalCallback(at::RecordFunctionCallback(on_enter, on_exit)
                                             .needsOutputs(true)
                                             .scopes({at::RecordScope::FUNCTION}))) {
  current_watch = this;
}

AllocationWatch::~AllocationWatch() {
  at::removeCallback(handle_);
  current_watch = nullptr;
}

std::unique_ptr<at::ObserverContext> AllocationWatch::on_enter(
    const at::RecordFunction& operation) {
  if (current_watch && computes(operation.name())) ++current_watch->open_operations_;
  return nullptr;
}

void AllocationWatch::on_exit(const at::RecordFunction& operation,
                              at::ObserverContext* /*context*/) {
  if (!current_watch) return;  // torch's own threads inherit the callback.
  const std::string_view name = operation.name();
  if (computes(name)) --current_watch->open_operations_;
  const bool allocates = name == "aten::empty" || name == "aten::empty_strided";
  if (!allocates || current_watch->open_operations_ > 0 || operation.outputs().empty()) return;

  const at::DisableRecordFunctionGuard unheard;
  const at::Tensor& tensor = operation.outputs().front().toTensor();
  if (current_watch->concerns(tensor)) current_watch->listener_(tensor);
}

bool AllocationWatch::concerns(const at::Tensor& tensor) const {
  // A dispatch mode means that torch.compile is tracing. Another queue may be capturing a graph.
  return !c10::impl::dispatch_mode_enabled() && tensor.device() == device_ &&
         tensor.layout() == at::kStrided && tensor.numel() > 0 && current_queue(device_) == queue_;
}

}  // namespace kettle
