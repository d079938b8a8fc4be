#include <ATen/ops/conv2d.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/randn.h>

#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace conv2d {

static Inputs generate(const Values& values, at::Device device) {
  const auto fp32 = at::device(device).dtype(at::kFloat);
  const std::int64_t batch = values.at("batch");
  const std::int64_t channels = values.at("channels");
  const std::int64_t side = values.at("size");
  const std::int64_t taps = values.at("kernelsize");
  const at::Generator generator = seeded_generator(values, device);
  return {at::randn({batch, channels, side, side}, generator, fp32),
          at::randn({channels, channels, taps, taps}, generator, fp32),
          at::empty({batch, channels, side - taps + 1, side - taps + 1}, fp32)};
}

static at::Tensor reference(const Inputs& inputs) {
  return at::conv2d(inputs[0], inputs[1]);
}

static Tolerance tolerance(const Inputs& /*inputs*/) {
  return {.relative = 1e-3, .absolute = 1e-3};
}

}  // namespace conv2d

Reference conv2d_reference() {
  return {.parameters =
              {{"size", 1}, {"kernelsize", 1, "size"}, {"channels", 1}, {"batch", 0}, {"seed"}},
          .tuple_size = 3,
          .generate = conv2d::generate,
          .reference = conv2d::reference,
          .tolerance = conv2d::tolerance,
          .may_call_cublas = true};
}

}  // namespace kettle
