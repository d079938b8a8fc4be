#include "tasks/tasks.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>

#include "support/error.h"

namespace kettle {

const Task& find_task(std::string_view reference) {
  static const std::map<std::string_view, Task> tasks = {
      {"conv2d", conv2d_task()},       {"grayscale", grayscale_task()},
      {"histogram", histogram_task()}, {"matmul", matmul_task()},
      {"prefixsum", prefixsum_task()}, {"sort", sort_task()},
      {"vectoradd", vectoradd_task()}, {"vectorsum", vectorsum_task()}};
  const auto task = tasks.find(reference);
  if (task == tasks.end()) {
    throw UserError(ExitCode::BadSpec, "there is no built-in reference called '{}'", reference);
  }
  return task->second;
}

at::Generator seeded_generator(const Values& values, at::Device device, std::int64_t offset) {
  at::Generator generator;
  if (device.is_cpu()) {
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
