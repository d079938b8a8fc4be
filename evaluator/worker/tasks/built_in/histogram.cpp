#include <ATen/ops/empty.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randint.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace histogram {

constexpr std::int64_t bins = 256;

static Inputs generate(const Values& values, at::Device device) {
  const auto on_device = at::device(device);
  const std::int64_t size = values.at("size");
  const double contended_share = static_cast<double>(values.at("contention")) / 100;
  const at::Generator generator = seeded_generator(values, device);

  const at::Tensor bytes = at::randint(0, bins, {size}, generator, on_device.dtype(at::kByte));
  const at::Tensor hot_value = at::randint(0, bins, {}, generator, on_device.dtype(at::kByte));
  const at::Tensor is_hot =
      at::rand({size}, generator, on_device.dtype(at::kFloat)).lt(contended_share);
  return {bytes.masked_fill_(is_hot, hot_value), at::empty({bins}, on_device.dtype(at::kLong))};
}

static at::Tensor reference(const Inputs& inputs) {
  return inputs[1].copy_(inputs[0].bincount({}, bins));
}

}  // namespace histogram

Reference histogram_reference() {
  return {.parameters = {{"size", 0}, {"contention"}, {"seed"}},
          .tuple_size = 2,
          .generate = histogram::generate,
          .reference = histogram::reference};
}

}  // namespace kettle
