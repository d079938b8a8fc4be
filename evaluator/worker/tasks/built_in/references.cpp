#include "worker/tasks/built_in/references.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>

#include "support/error.h"

namespace kettle {

const Reference& find_reference(std::string_view reference) {
  static const std::map<std::string_view, Reference> tasks = {
      {"conv2d", conv2d_reference()},       {"grayscale", grayscale_reference()},
      {"histogram", histogram_reference()}, {"matmul", matmul_reference()},
      {"prefixsum", prefixsum_reference()}, {"sort", sort_reference()},
      {"vectoradd", vectoradd_reference()}, {"vectorsum", vectorsum_reference()}};
  const auto task = tasks.find(reference);
  if (task == tasks.end()) {
    throw UserError(ExitCode::BadSpec, "there is no built-in reference called '{}'", reference);
  }
  return task->second;
}

at::Generator seeded_generator(const Values& values, at::Device device, std::int64_t offset) {
  at::Generator generator;
  if (device.is_cpu() || device.is_meta()) {
    generator = at::detail::createCPUGenerator();
  } else {
    at::globalContext().lazyInitDevice(device.type());
    generator = at::globalContext()
                    .getAcceleratorHooksInterface(device.type())
                    .getNewGenerator(device.index());
  }
  generator.set_current_seed(static_cast<std::uint64_t>(values.at("seed")) + offset);
  return generator;
}

}  // namespace kettle
