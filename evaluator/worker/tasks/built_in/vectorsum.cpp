#include <ATen/DeviceAccelerator.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randn.h>

#include "worker/tasks/built_in/references.h"
#include "worker/tasks/built_in/scale_and_sum.h"

namespace kettle {
namespace vectorsum {

static at::Tensor draw_normal(const Values& values, at::Device device) {
  return at::randn({values.at("size")}, seeded_generator(values, device),
                   at::device(device).dtype(at::kFloat));
}

static at::Tensor draw_unit(const Values& values, at::Device device, std::int64_t seed_offset) {
  return at::rand({1}, seeded_generator(values, device, seed_offset),
                  at::device(device).dtype(at::kFloat));
}

static at::Tensor draw_offset(const Values& values, at::Device device) {
  return draw_unit(values, device, 1) * 200.0 + -100.0;
}

static at::Tensor draw_scale(const Values& values, at::Device device) {
  return draw_unit(values, device, 2) * 9.9 + 0.1;
}

static Inputs generate(const Values& values, at::Device device) {
  const at::Tensor normal = draw_normal(values, device);
  const auto offset = draw_offset(values, device).item<double>();
  const auto scale = draw_scale(values, device).item<double>();
  const at::Tensor input = normal * scale + offset;
  return {input, at::empty({1}, input.options())};
}

static at::Tensor unrounded(const Inputs& inputs) {
  return inputs[0].to(at::kDouble).sum();
}

static at::Tensor reference(const Inputs& inputs) {
  return unrounded(inputs).to(at::kFloat);
}

#ifdef KETTLE_CUDA_KERNELS
/// Two passes over memory, where `generate` and `reference` make six and wait for the GPU twice.
static std::optional<Solved> solve_quickly(const Values& values, at::Device device) {
  if (!device.is_cuda()) return std::nullopt;
  const at::Tensor input = draw_normal(values, device);
  const at::Tensor offset = draw_offset(values, device);
  const at::Tensor scale = draw_scale(values, device);
  const at::Tensor parts = at::empty({partial_sum_count}, input.options().dtype(at::kDouble));
  if (!scale_and_sum(input.data_ptr<float>(), input.numel(), scale.data_ptr<float>(),
                     offset.data_ptr<float>(), parts.data_ptr<double>(),
                     at::accelerator::getCurrentStream(device.index()).native_handle())) {
    return std::nullopt;
  }
  return Solved{{input, at::empty({1}, input.options())}, parts.sum().to(at::kFloat)};
}
#else
static constexpr std::nullptr_t solve_quickly = nullptr;
#endif

}  // namespace vectorsum

Reference vectorsum_reference() {
  return {.parameters = {{"size", 0}, {"seed"}},
          .tuple_size = 2,
          .generate = vectorsum::generate,
          .reference = vectorsum::reference,
          .tolerance = default_tolerance,
          .unrounded = vectorsum::unrounded,
          .solve_quickly = vectorsum::solve_quickly};
}

}  // namespace kettle
