#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randn.h>

#include "tasks/tasks.h"

namespace kettle {
namespace vectorsum {

static Inputs generate(const Values& values, at::Device device) {
  const auto fp32 = at::device(device).dtype(at::kFloat);
  const auto uniform = [&](std::int64_t seed_offset, double width, double low) {
    const at::Tensor unit = at::rand({1}, seeded_generator(values, device, seed_offset), fp32);
    return (unit * width + low).item<double>();
  };
  const at::Tensor normal = at::randn({values.at("size")}, seeded_generator(values, device), fp32);
  const double offset = uniform(1, 200, -100);
  const double scale = uniform(2, 9.9, 0.1);
  const at::Tensor input = normal * scale + offset;
  return {input, at::empty({1}, fp32)};
}

static at::Tensor reference(const Inputs& inputs) {
  return inputs[0].to(at::kDouble).sum().to(at::kFloat);
}

}  // namespace vectorsum

Task vectorsum_task() {
  return {.parameters = {{"size", 0}, {"seed"}},
          .tuple_size = 2,
          .generate = vectorsum::generate,
          .reference = vectorsum::reference,
          .tolerance = default_tolerance};
}

}  // namespace kettle
