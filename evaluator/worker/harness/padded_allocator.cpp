#include "worker/harness/padded_allocator.h"

#include <c10/core/CPUAllocator.h>

namespace kettle {
namespace {

/// A tile of 16,384 floats. Pages that nothing touches cost no memory.
constexpr std::size_t padding_bytes = std::size_t{64} << 10;

class PaddedAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    return plain_->allocate(bytes == 0 ? 0 : bytes + padding_bytes);
  }

  c10::DeleterFnPtr raw_deleter() const override { return plain_->raw_deleter(); }

  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    plain_->copy_data(to, from, bytes);
  }

 private:
  c10::Allocator* plain_ = c10::GetCPUAllocator();
};

}  // namespace

void pad_cpu_tensors() {
  static PaddedAllocator allocator;
  c10::SetCPUAllocator(&allocator, /*priority=*/UINT8_MAX);
}

}  // namespace kettle
