#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "boards/catalog.h"
#include "driver/worker_build/worker_build.h"

namespace kettle {

/// An argument or an output.
struct Operand {
  enum class Kind : std::uint8_t { Tensor, Integer, Real, Other };

  Kind kind = Kind::Other;
  /// An identifier in Python and C++ that no other operand has, unless this output is an argument.
  std::string name;
  /// As torch or Python spells it: "float32", "int".
  std::string dtype;
  std::vector<std::int64_t> shape;
  /// Empty for an output that the submission allocates, which may have any.
  std::vector<std::int64_t> strides;
  /// Of anything but a tensor.
  std::string value;
  /// An argument's place in `data`, as Python subscripts.
  std::string path;
  /// The argument that an output is.
  std::optional<std::size_t> buffer;
  /// An output's shape, as Python expressions of the arguments. Empty where none is known.
  std::vector<std::string> sizes;

  bool is_tensor() const { return kind == Kind::Tensor; }
  bool is_row_major() const;
  /// As in "float32 (16, 32), strides (1, 16)". Row-major strides are left out.
  std::string summary() const;
};

/// What `custom_kernel` gets and must return, in a board's first test case.
struct Signature {
  /// Nested tuples, lists and dicts give their values in order, as a native submission has them.
  std::vector<Operand> arguments;
  std::vector<Operand> outputs;
  /// "tensor", "tuple" or "list".
  std::string returns;
  /// Whether another case has another number of arguments.
  bool varies = false;
  /// What the checker asks for, and then any complaints that it can make.
  std::vector<std::string> rule;
  /// Why there are no arguments, or no outputs. Empty if there are.
  std::string problem;
  /// Whether that is something for the user to install.
  bool is_machines_lack = false;

  bool is_output(std::size_t argument) const;
};

/// Runs the task's generator and reference, on tensors without data where they allow it.
Signature find_signature(const Board& board, const ShowStatus& show_status);

}  // namespace kettle
