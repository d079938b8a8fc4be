#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/randn.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace vectoradd {

static Inputs generate(const Values& values, at::Device device) {
  const auto fp16 = at::device(device).dtype(at::kHalf);
  const std::vector<std::int64_t> shape(2, values.at("size"));
  const at::Generator generator = seeded_generator(values, device);
  return {at::randn(shape, generator, fp16), at::randn(shape, generator, fp16),
          at::empty(shape, fp16)};
}

static at::Tensor reference(const Inputs& inputs) {
  return inputs[2].copy_(inputs[0] + inputs[1]);
}

}  // namespace vectoradd

Reference vectoradd_reference() {
  return {.parameters = {{"size", 0}, {"seed"}},
          .tuple_size = 3,
          .generate = vectoradd::generate,
          .reference = vectoradd::reference,
          .tolerance = default_tolerance};
}

}  // namespace kettle
