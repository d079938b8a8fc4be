#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <ATen/core/Tensor.h>

namespace kettle {

/// The tuple that `custom_kernel` gets: the inputs, then the output buffer.
using Inputs = std::vector<at::Tensor>;

inline Inputs clone(const Inputs& inputs) {
  Inputs clones;
  clones.reserve(inputs.size());
  for (const at::Tensor& input : inputs) clones.push_back(input.clone());
  return clones;
}

inline std::int64_t bytes_in(const Inputs& inputs) {
  std::size_t bytes = 0;
  for (const at::Tensor& input : inputs) bytes += input.nbytes();
  return static_cast<std::int64_t>(bytes);
}

/// Something returned in place of a tensor, which the board's checker trips over.
struct NotATensor {
  /// As Python names it: "float", "list".
  std::string type;
  std::optional<std::vector<std::int64_t>> shape;
};

using Output = std::variant<at::Tensor, NotATensor>;

/// The tensors in a result, depth first.
using Outputs = std::vector<at::Tensor>;

/// A user's kernel. Only `call` is timed, so all marshalling happens in the other steps.
class Submission {
 public:
  virtual ~Submission() = default;

  virtual void load() = 0;

  /// What the builds that it has made for itself so far take when nothing is cached.
  virtual double cold_build_seconds() { return 0; }

  /// Puts there the device code that it has built for itself so far, as cubins or libraries.
  virtual void save_binaries(const std::string& /*folder*/) {}

  /// Sets what later calls get, and lets go of what they got before.
  virtual void bind(const Inputs& inputs) = 0;

  virtual void call() = 0;
  virtual Output output() = 0;
  virtual void drop_output() = 0;

  /// Only a task that takes several looks inside a tuple or list.
  virtual Outputs output_tensors() {
    const Output whole = output();
    const auto* tensor = std::get_if<at::Tensor>(&whole);
    return tensor ? Outputs{*tensor} : Outputs();
  }

  /// A type in the result that runs code of its own when it is read. Empty if there is none.
  virtual std::string lazy_type() { return {}; }
};

}  // namespace kettle
