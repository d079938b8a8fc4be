// The module `kettle_harness`: the way in for the Python host, and the C++ behind the board's
// `utils` and `reference` modules. Its types are declared in python/kettle_harness.pyi.

#include <pybind11/stl.h>
#include <torch/csrc/Exceptions.h>
#include <torch/csrc/utils/pybind.h>

#include "support/generated_line.h"
#include "worker/harness/torch_timer.h"
#include "worker/hosts/python/python_files.h"
#include "worker/hosts/python/python_host.h"
#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace {

std::vector<std::string> parameter_names(const std::string& reference) {
  std::vector<std::string> names;
  for (const Parameter& parameter : find_reference(reference).parameters)
    names.push_back(parameter.name);
  return names;
}

Inputs generate(const std::string& reference, const Values& values, const std::string& device) {
  const Reference& task = find_reference(reference);
  return task.generate(task.validate({values.begin(), values.end()}), at::Device(device));
}

/// A built-in reference indexes its inputs unchecked.
const Reference& reference_taking(const std::string& reference, const Inputs& inputs) {
  const Reference& task = find_reference(reference);
  if (inputs.size() != task.tuple_size) {
    throw pybind11::value_error(
        fmt::format("expected a tuple of {} tensors, got {}", task.tuple_size, inputs.size()));
  }
  return task;
}

at::Tensor run_bare_reference(const std::string& reference, const Inputs& inputs) {
  return reference_taking(reference, inputs).reference(inputs);
}

}  // namespace
}  // namespace kettle

PYBIND11_MODULE(kettle_harness, module) {
  using kettle::Inputs;
  kettle::define_file_functions(module);
  module.def("find_generated_line", &kettle::find_generated_line);
  module.def("run_host", &kettle::run_python_host);
  module.def("parameter_names", &kettle::parameter_names);
  module.def("generate", &kettle::generate);
  // The caller makes the settings. The wrapper has torch's warnings given once, as Python's are.
  module.def("run_reference", torch::wrap_pybind_function(kettle::run_bare_reference));
  module.def("check", [](const std::string& reference, const Inputs& inputs,
                         const pybind11::object& output) {
    return kettle::reference_taking(reference, inputs)
        .check(inputs, kettle::to_output(output))
        .error;
  });
  module.def("list_mismatches",
             [](const at::Tensor& received, const at::Tensor& expected,
                std::optional<std::pair<double, double>> rtol_and_atol, std::int64_t max_listed) {
               std::optional<kettle::Tolerance> tolerance;
               if (rtol_and_atol) tolerance = {rtol_and_atol->first, rtol_and_atol->second};
               return kettle::list_mismatches(received, expected, tolerance,
                                              kettle::CheckMethod::Fastest, max_listed);
             });
  module.def("mismatch_message", &kettle::mismatch_message);
  module.def("flush_cache", [](const std::string& device, std::int64_t bytes) {
    kettle::flush_cache(at::Device(device), bytes);
  });
}
