#include <cmath>

#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/randn.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace prefixsum {

static Inputs generate(const Values& values, at::Device device) {
  const auto fp32 = at::device(device).dtype(at::kFloat);
  const std::int64_t size = values.at("size");
  return {at::randn({size}, seeded_generator(values, device), fp32), at::empty({size}, fp32)};
}

static at::Tensor reference(const Inputs& inputs) {
  return inputs[0].to(at::kDouble).cumsum(0);
}

static Tolerance tolerance(const Inputs& inputs) {
  // pow, as Python's `n ** 0.5` calls it: sqrt can differ in the last place.
  const double both = 1e-5 * std::pow(static_cast<double>(inputs[0].numel()), 0.5);
  return {.relative = both, .absolute = both};
}

static at::Tensor alternating(const at::Tensor& normal) {
  const at::Tensor values = normal.abs();
  values.slice(0, 1, {}, 2).neg_();
  return values;
}

static std::vector<Distribution> stricter_data() {
  using at::Tensor;
  return {{"positive", [](const Tensor& x) { return x.abs(); }},
          {"negative", [](const Tensor& x) { return -x.abs(); }},
          {"alternating", alternating},
          {"sparse", [](const Tensor& x) { return x * (x.abs() > 2.5); }}};
}

static Tolerance stricter_tolerance(const Inputs& inputs) {
  return {.relative = 1e-5, .absolute = 1e-6 * (1 + inputs[0].norm().item<double>())};
}

}  // namespace prefixsum

Reference prefixsum_reference() {
  return {.parameters = {{"size", 0}, {"seed"}},
          .tuple_size = 2,
          .generate = prefixsum::generate,
          .reference = prefixsum::reference,
          .tolerance = prefixsum::tolerance,
          .stricter_data = prefixsum::stricter_data(),
          .stricter_tolerance = prefixsum::stricter_tolerance};
}

}  // namespace kettle
