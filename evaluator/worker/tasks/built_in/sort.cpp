#include <cmath>
#include <numbers>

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

static std::vector<Distribution> stricter_data() {
  using at::Tensor;
  return {{"normal", [](const Tensor& x) { return x; }},
          {"uniform", [](const Tensor& x) { return (x / std::numbers::sqrt2).erf(); }},
          {"much repeated", [](const Tensor& x) { return (x * 4).round(); }},
          {"constant", [](const Tensor& x) { return x.new_ones(x.sizes()); }},
          {"sorted", [](const Tensor& x) { return x.msort(); }},
          {"reversed", [](const Tensor& x) { return x.msort().flip(0); }},
          {"heavy-tailed", [](const Tensor& x) { return x.where(x.abs() < 2.5, x * 1e6); }}};
}

}  // namespace sort

Reference sort_reference() {
  return {.parameters = {{"size", 1}, {"seed"}},
          .tuple_size = 2,
          .generate = sort::generate,
          .reference = sort::reference,
          .tolerance = default_tolerance,
          .stricter_data = sort::stricter_data(),
          .stricter_tolerance = [](const Inputs&) { return Tolerance{0, 0}; }};
}

}  // namespace kettle
