#include "worker/diagnose/guarded_block.h"

#include <ATen/ops/empty.h>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t guard_bytes = 128 << 10;

/// What torch's CUDA allocator gives every tensor.
constexpr std::int64_t block_alignment = 512;
constexpr std::int64_t distinct_addresses = 1024;

}  // namespace

GuardedBlock::GuardedBlock(std::string name, const at::Tensor& tensor, std::int64_t serial)
    : name_(std::move(name)),
      element_size_(tensor.element_size()),
      start_(guard_bytes + (serial % distinct_addresses * block_alignment)),
      size_(static_cast<std::int64_t>(tensor.storage().nbytes())),
      memory_(at::empty({start_ + size_ + guard_bytes}, tensor.options().dtype(at::kByte))) {}

void GuardedBlock::lend_to(const at::Tensor& tensor) const {
  const auto release = [](void* memory) { delete static_cast<at::Tensor*>(memory); };
  tensor.storage().set_data_ptr_noswap({memory_.data_ptr<std::uint8_t>() + start_,
                                        new at::Tensor(memory_), release, memory_.device()});
}

void GuardedBlock::fill_guards(std::uint8_t fill) {
  fill_ = fill;
  guard_before().fill_(fill);
  guard_after().fill_(fill);
}

std::optional<std::string> GuardedBlock::damage() const {
  const auto elements = [&](std::int64_t bytes) {
    return counted((bytes + element_size_ - 1) / element_size_, "element");
  };
  const std::string place = fmt::format("{}, which holds {}", name_, size_ / element_size_);
  if (const at::Tensor hits = guard_after().ne(fill_).nonzero(); hits.numel() > 0) {
    return fmt::format("up to {} past the end of {}", elements(hits.max().item().toLong() + 1),
                       place);
  }
  if (const at::Tensor hits = guard_before().ne(fill_).nonzero(); hits.numel() > 0) {
    return fmt::format("up to {} before the start of {}",
                       elements(start_ - hits.min().item().toLong()), place);
  }
  return std::nullopt;
}

}  // namespace kettle
