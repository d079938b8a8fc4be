#pragma once

#include <string>

#include "driver/starters/signature.h"

// Each has the arguments named and typed, the outputs allocated and a launch in place. Its kernel
// writes nothing yet.

namespace kettle {

std::string cuda_starter(const Signature& signature);
std::string triton_starter(const Signature& signature);

/// Why neither can be written. Empty if they can.
std::string why_no_starter(const Signature& signature);

/// What both say of the operands, a line of a comment each.
std::vector<std::string> contract_lines(const Signature& signature);

/// An output's shape in Python. A size that follows no simple rule is the first test case's.
std::vector<std::string> sizes_of(const Operand& output);

/// The operands that a kernel takes: the arguments, and then the outputs that are none of them.
std::vector<Operand> kernel_operands(const Signature& signature);

}  // namespace kettle
