#include "driver/starters/starters.h"

#include <algorithm>

#include <fmt/core.h>

namespace kettle {

std::string why_no_starter(const Signature& signature) {
  if (!signature.problem.empty())
    return "its arguments and outputs are not known: " + signature.problem;
  const auto other = std::ranges::find(signature.arguments, Operand::Kind::Other, &Operand::kind);
  if (other != signature.arguments.end()) {
    return fmt::format("it passes a '{}', and a starter takes only tensors and numbers",
                       other->dtype);
  }
  if (std::ranges::none_of(signature.arguments, &Operand::is_tensor)) return "it passes no tensor";
  if (signature.outputs.empty() || signature.returns == "dict") {
    return "its result is not a tensor, or a tuple or list of them";
  }
  return {};
}

std::vector<std::string> contract_lines(const Signature& signature) {
  std::size_t width = 0;
  for (const Operand& operand : kernel_operands(signature))
    width = std::max(width, operand.name.size());
  std::vector<std::string> lines = {"In the first test case it gets:"};
  const auto list = [&](const Operand& operand) {
    lines.push_back(fmt::format("  {:{}}  {}", operand.name, width, operand.summary()));
  };
  std::ranges::for_each(signature.arguments, list);
  lines.emplace_back("and returns:");
  std::ranges::for_each(signature.outputs, list);
  if (signature.varies) {
    lines.emplace_back("TODO: other cases have another number of arguments. Loop over them.");
  }
  for (const Operand& output : signature.outputs) {
    if (output.buffer || std::ranges::count(output.sizes, "") == 0) continue;
    lines.push_back(fmt::format(
        "TODO: the shape of {} is the first case's. Work it out for the others.", output.name));
  }
  return lines;
}

std::vector<std::string> sizes_of(const Operand& output) {
  std::vector<std::string> sizes = output.sizes;
  for (std::size_t dim = 0; dim < sizes.size(); ++dim) {
    if (sizes[dim].empty()) sizes[dim] = std::to_string(output.shape.at(dim));
  }
  return sizes;
}

std::vector<Operand> kernel_operands(const Signature& signature) {
  std::vector<Operand> operands = signature.arguments;
  std::ranges::copy_if(signature.outputs, std::back_inserter(operands),
                       [](const Operand& output) { return !output.buffer; });
  return operands;
}

}  // namespace kettle
