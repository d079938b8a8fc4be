#include <cmath>

#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace sort {

/// About sqrt(size) rows, each normal around its own seed, and cut to length.
static Inputs generate(const Values& values, at::Device device) {
  const auto fp32 = at::device(device).dtype(at::kFloat);
  const std::int64_t size = values.at("size");
  const auto rows = static_cast<std::int64_t>(std::pow(static_cast<double>(size), 0.5));
  const std::int64_t columns = ((size - 1) / rows) + 1;

  const at::Tensor matrix = at::empty({rows, columns}, fp32);
  at::Generator generator = seeded_generator(values, device);
  for (std::int64_t row = 0; row < rows && !device.is_meta(); ++row) {
    const std::uint64_t row_seed = static_cast<std::uint64_t>(values.at("seed")) + row;
    generator.set_current_seed(row_seed);
    matrix[row].normal_(0, 1, generator).add_(static_cast<std::int64_t>(row_seed));
  }
  return {matrix.flatten().slice(0, 0, size), at::empty({size}, fp32)};
}

static at::Tensor reference(const Inputs& inputs) {
  return inputs[1].copy_(std::get<0>(inputs[0].sort()));
}

}  // namespace sort

Reference sort_reference() {
  return {.parameters = {{"size", 1}, {"seed"}},
          .tuple_size = 2,
          .generate = sort::generate,
          .reference = sort::reference,
          .tolerance = default_tolerance};
}

}  // namespace kettle
