#include <algorithm>

#include <fmt/ranges.h>

#include "driver/starters/starters.h"

namespace kettle {
namespace {

constexpr const char* triton_outline = R"(import torch
import triton
import triton.language as tl


@triton.jit
def compute(
{parameters}    count,
    BLOCK: tl.constexpr,
):
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    # TODO: the kernel is still to write. Each program has BLOCK elements of {first}.


def custom_kernel(data):
{declarations}
    count = {first}.numel()
    compute[(triton.cdiv(count, 1024),)](
{values}        count,
        BLOCK=1024,
    )
    return {result}
)";

/// Triton takes no packed fp4, and which kinds of fp8 it takes depends on the GPU.
bool goes_as_bytes(const Operand& operand) {
  return operand.dtype.starts_with("float8") || operand.dtype.starts_with("float4");
}

std::string as_tuple(const std::vector<std::string>& items) {
  return fmt::format("({}{})", fmt::join(items, ", "), items.size() == 1 ? "," : "");
}

}  // namespace

std::string triton_starter(const Signature& signature) {
  const std::string& on_device =
      std::ranges::find_if(signature.arguments, &Operand::is_tensor)->name;
  const std::vector<Operand> operands = kernel_operands(signature);
  std::string parameters;
  std::string values;
  std::string declarations;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const bool is_bytes = goes_as_bytes(operand);
    parameters += fmt::format("    {},  # {}{}\n", operand.name,
                              is_bytes              ? "the bytes of "
                              : operand.is_tensor() ? "*"
                                                    : "",
                              operand.dtype);
    values += fmt::format("        {}{},\n", operand.name, is_bytes ? ".view(torch.uint8)" : "");
    declarations += i < signature.arguments.size()
                        ? fmt::format("    {} = data{}\n", operand.name, operand.path)
                        : fmt::format("    {} = {}.new_empty({}, dtype=torch.{})\n", operand.name,
                                      on_device, as_tuple(sizes_of(operand)), operand.dtype);
  }
  std::vector<std::string> results;
  results.reserve(signature.outputs.size());
  for (const Operand& output : signature.outputs) results.push_back(output.name);
  const std::string result = signature.returns == "tensor" ? results.front()
                             : signature.returns == "list"
                                 ? fmt::format("[{}]", fmt::join(results, ", "))
                                 : as_tuple(results);
  using fmt::literals::operator""_a;
  return fmt::format(fmt::runtime(triton_outline), "parameters"_a = parameters,
                     "first"_a = results.front(), "declarations"_a = declarations,
                     "values"_a = values, "result"_a = result);
}

}  // namespace kettle
