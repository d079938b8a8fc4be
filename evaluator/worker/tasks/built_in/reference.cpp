#include "worker/tasks/built_in/reference.h"

#include <algorithm>
#include <cstdlib>

#include <ATen/Context.h>

#include "support/error.h"

namespace kettle {
namespace {

constexpr const char* cublas_config = "CUBLAS_WORKSPACE_CONFIG";

/// The board's checker asks for `.shape` first if it has a tolerance, then does tensor arithmetic.
Verdict reject(const NotATensor& output, const at::Tensor& expected, bool compares_shapes) {
  if (compares_shapes && !output.shape) {
    throw UserError(ExitCode::Error,
                    "custom_kernel must return a tensor. On the board:\n"
                    "AttributeError: '{}' object has no attribute 'shape'",
                    output.type);
  }
  if (compares_shapes && output.shape && expected.sizes() != *output.shape) {
    return {mismatch_message({size_mismatch})};
  }
  throw UserError(ExitCode::Error, "TypeError: custom_kernel must return a tensor, not '{}'",
                  output.type);
}

}  // namespace

Values Reference::validate(const Arguments& arguments) const {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  const auto invalid = [&](const std::string& reason) {
    return UserError(ExitCode::BadSpec, "{} (this board takes {})", reason, c10::Join(", ", names));
  };

  Values values;
  for (const auto& [name, argument] : arguments) {
    if (std::ranges::find(names, name) == names.end()) throw invalid("unknown name '" + name + "'");
    const auto* number = std::get_if<std::int64_t>(&argument);
    if (!number) throw invalid(name + " must be a whole number");
    values[name] = *number;
  }
  for (const std::string& name : names) {
    if (!values.contains(name)) throw invalid(name + " is missing");
  }
  for (const auto& [name, least, at_most] : parameters) {
    if (values[name] < least) throw invalid(fmt::format("{} must be at least {}", name, least));
    if (!at_most.empty() && values[name] > values[at_most]) {
      throw invalid(fmt::format("{} cannot exceed {}", name, at_most));
    }
  }
  return values;
}

at::Tensor Reference::run_reference(const Inputs& inputs) const {
  const ReferenceSettings settings;
  return reference(inputs);
}

Verdict Reference::check(const Inputs& inputs, const Output& output, CheckMethod method) const {
  const at::Tensor expected = run_reference(inputs);
  if (const auto* other = std::get_if<NotATensor>(&output)) {
    return reject(*other, expected, tolerance != nullptr);
  }
  const auto allowed = tolerance ? std::optional(tolerance(inputs)) : std::nullopt;
  const auto& received = std::get<at::Tensor>(output);
  return {mismatch_message(list_mismatches(received, expected, allowed, method))};
}

std::string mismatch_message(const std::vector<std::string>& reasons) {
  if (reasons.empty()) return {};
  return "mismatch found! custom implementation doesn't match reference: " +
         c10::Join(" ", reasons);
}

void unset_empty_cublas_config() {
  if (const char* value = std::getenv(cublas_config); value && !*value) unsetenv(cublas_config);
}

ReferenceSettings::ReferenceSettings()
    : allowed_tf32_(at::globalContext().allowTF32CuDNN()),
      cudnn_was_deterministic_(at::globalContext().deterministicCuDNN()) {
  unset_empty_cublas_config();  // Outside Python, torch would warn of it every time.
  at::globalContext().setAllowTF32CuDNN(false);
  at::globalContext().setDeterministicCuDNN(true);
  at::globalContext().setDeterministicAlgorithms(true, /*warn_only=*/false);
}

ReferenceSettings::~ReferenceSettings() {
  at::globalContext().setAllowTF32CuDNN(allowed_tf32_);
  at::globalContext().setDeterministicCuDNN(cudnn_was_deterministic_);
  at::globalContext().setDeterministicAlgorithms(false, /*warn_only=*/false);
  setenv(cublas_config, "", /*replace=*/0);
}

}  // namespace kettle
