// Only torch's device-generic interfaces are used, so that this builds without the CUDA Toolkit.

#include "worker/harness/torch_timer.h"

#include <algorithm>
#include <chrono>

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/Event.h>

#include "boards/dialect.h"
#include "support/error.h"

namespace kettle {
namespace {

/// Later torches deprecate the only name that 2.12 has for it.
template <typename Flag = c10::EventFlag>
constexpr Flag timing_flag() {
  if constexpr (requires { Flag::TIMING; }) {
    return Flag::TIMING;
  } else {
    return Flag::BACKEND_DEFAULT;
  }
}

class HostTimer final : public Timer {
 public:
  void synchronize() override {}
  void queue_flush(std::int64_t /*bytes*/) override {}
  void start() override { start_ = Clock::now(); }
  double stop() override {
    return std::chrono::duration<double, std::nano>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_;
};

class EventTimer final : public Timer {
 public:
  explicit EventTimer(c10::Device device) : device_(device) {}

  void synchronize() override { at::accelerator::synchronizeDevice(device_.index()); }

  void queue_flush(std::int64_t bytes) override { flush_cache(device_, bytes); }
  void start() override { record(start_); }

  double stop() override {
    record(end_);
    synchronize();
    const double milliseconds = start_.elapsedTime(end_);
    // New events for each sample, created when they are first recorded, as the board has them.
    start_ = new_event();
    end_ = new_event();
    return milliseconds * 1e6;
  }

 private:
  static c10::Event new_event() { return {c10::kCUDA, timing_flag()}; }

  void record(c10::Event& event) const {
    event.record(at::accelerator::getCurrentStream(device_.index()));
  }

  c10::Device device_;
  c10::Event start_ = new_event();
  c10::Event end_ = new_event();
};

}  // namespace

std::unique_ptr<Timer> make_timer(c10::Device device) {
  if (device.is_cuda()) return std::make_unique<EventTimer>(device);
  return std::make_unique<HostTimer>();
}

void flush_cache(c10::Device device, std::int64_t bytes) {
  if (bytes == 0) return;
  const std::int64_t held = std::min(bytes, own_flush_bytes);
  const auto words = held / static_cast<std::int64_t>(sizeof(std::int64_t));
  const at::Tensor memory = at::empty({words}, at::device(device).dtype(at::kLong));
  for (std::int64_t written = 0; written < bytes; written += held) memory.fill_(42);
}

void start_cuda() {
  if (!at::globalContext().hasCUDA()) {
    throw UserError(ExitCode::Error,
                    "torch {} cannot use this GPU. Most likely it needs a newer driver: see "
                    "`kettle doctor`, or pass --device cpu",
                    KETTLE_TORCH_VERSION);
  }
  at::globalContext().lazyInitDevice(at::kCUDA);
}

}  // namespace kettle
