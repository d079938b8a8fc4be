#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/tensor.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace grayscale {

static Inputs generate(const Values& values, at::Device device) {
  const auto fp32 = at::device(device).dtype(at::kFloat);
  const std::int64_t side = values.at("size");
  return {at::rand({side, side, 3}, seeded_generator(values, device), fp32),
          at::empty({side, side}, fp32)};
}

static at::Tensor reference(const Inputs& inputs) {
  const at::Tensor luma = at::tensor({0.2989, 0.587, 0.114}, inputs[0].options());
  return inputs[1].copy_((inputs[0] * luma).sum(-1));
}

static Tolerance tolerance(const Inputs& /*inputs*/) {
  return {.relative = 1e-4, .absolute = 1e-4};
}

}  // namespace grayscale

Reference grayscale_reference() {
  return {.parameters = {{"size", 0}, {"seed"}},
          .tuple_size = 2,
          .generate = grayscale::generate,
          .reference = grayscale::reference,
          .tolerance = grayscale::tolerance};
}

}  // namespace kettle
