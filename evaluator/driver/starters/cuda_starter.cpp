#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "driver/starters/starters.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr const char* cuda_outline = R"({includes}#include <kettle/submission.h>

__global__ void compute(
{parameters}
    int64_t count) {{
  const int64_t index = blockIdx.x * int64_t{{blockDim.x}} + threadIdx.x;
  if (index >= count) return;
  // TODO: the kernel is still to write. Each thread has one element of {first}.
}}

{result} custom_kernel(kettle::Call& call) {{
{declarations}
  constexpr int threads = 256;
  const int64_t count = {first}.numel();
  const auto blocks = static_cast<unsigned>((count + threads - 1) / threads);
  compute<<<blocks, threads>>>(
{values}
      count);
  {ending};
}}

KETTLE_SUBMISSION(custom_kernel)
)";

/// Empty for one that `kettle::dtype_of` does not know, such as fp8 and packed fp4.
std::string element_type(const Operand& tensor) {
  static const std::map<std::string, std::string> types = {{"bfloat16", "__nv_bfloat16"},
                                                           {"bool", "bool"},
                                                           {"float16", "__half"},
                                                           {"float32", "float"},
                                                           {"float64", "double"}};
  if (tensor.dtype.starts_with("int") || tensor.dtype.starts_with("uint"))
    return tensor.dtype + "_t";
  const auto found = types.find(tensor.dtype);
  return found == types.end() ? "" : found->second;
}

std::string parameter_for(const Operand& operand, bool is_written) {
  if (!operand.is_tensor()) {
    return fmt::format("    {} {},", operand.kind == Operand::Kind::Real ? "float" : "int64_t",
                       operand.name);
  }
  const std::string type = element_type(operand);
  return fmt::format("    {}{}* {},{}", is_written ? "" : "const ", type.empty() ? "uint8_t" : type,
                     operand.name,
                     type.empty() ? fmt::format("  // The bytes of {}.", operand.dtype) : "");
}

std::string value_for(const Operand& operand) {
  if (!operand.is_tensor()) return fmt::format("      {},", operand.name);
  const std::string type = element_type(operand);
  return type.empty() ? fmt::format("      static_cast<uint8_t*>({}.data()),", operand.name)
                      : fmt::format("      {}.data<{}>(),", operand.name, type);
}

std::string declare_argument(const Operand& argument, std::size_t index) {
  const char* form = argument.is_tensor() ? "  const kettle::Tensor {} = call.tensor({});\n"
                     : argument.kind == Operand::Kind::Real
                         ? "  const auto {} = static_cast<float>(call.real({}));\n"
                         : "  const int64_t {} = call.integer({});\n";
  return fmt::format(fmt::runtime(form), argument.name, index);
}

/// DLPack's codes, which `submission.h` does not name.
std::string raw_dtype(const Operand& output) {
  static const std::map<std::string, std::string> dtypes = {
      {"complex64", "5, 64, 1"},       {"complex128", "5, 128, 1"}, {"float8_e4m3fn", "10, 8, 1"},
      {"float8_e4m3fnuz", "11, 8, 1"}, {"float8_e5m2", "12, 8, 1"}, {"float8_e8m0fnu", "14, 8, 1"},
      {"float4_e2m1fn_x2", "17, 4, 2"}};
  const auto found = dtypes.find(output.dtype);
  if (found == dtypes.end())
    throw UserError(ExitCode::Usage, "a CUDA file cannot allocate {}", output.dtype);
  return fmt::format("KettleDType{{{}}}", found->second);
}

std::string declare_output(const Operand& output) {
  const std::string type = element_type(output);
  const std::string shape =
      replace_all(fmt::format("{{{}}}", fmt::join(sizes_of(output), ", ")), "//", "/");
  const std::string allocation = type.empty()
                                     ? fmt::format("allocate({}, {})", raw_dtype(output), shape)
                                     : fmt::format("allocate<{}>({})", type, shape);
  return fmt::format("  const kettle::Tensor {} = call.{};\n", output.name, allocation);
}

}  // namespace

std::string cuda_starter(const Signature& signature) {
  const std::vector<Operand> operands = kernel_operands(signature);
  std::vector<std::string> parameters;
  std::vector<std::string> values;
  std::string declarations;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const bool is_argument = i < signature.arguments.size();
    parameters.push_back(parameter_for(operands[i], !is_argument || signature.is_output(i)));
    values.push_back(value_for(operands[i]));
    declarations += is_argument ? declare_argument(operands[i], i) : declare_output(operands[i]);
  }
  std::string includes;
  for (const auto& [dtype, header] :
       {std::pair("bfloat16", "cuda_bf16.h"), std::pair("float16", "cuda_fp16.h")}) {
    if (std::ranges::count(operands, dtype, &Operand::dtype) > 0)
      includes += fmt::format("#include <{}>\n", header);
  }
  std::vector<std::string> results;
  results.reserve(signature.outputs.size());
  for (const Operand& output : signature.outputs) results.push_back(output.name);
  const bool is_bare = signature.returns == "tensor";
  using fmt::literals::operator""_a;
  return fmt::format(
      fmt::runtime(cuda_outline), "includes"_a = includes,
      "parameters"_a = fmt::join(parameters, "\n"), "first"_a = results.front(),
      "result"_a = is_bare ? "kettle::Tensor" : "void", "declarations"_a = declarations,
      "values"_a = fmt::join(values, "\n"),
      "ending"_a = is_bare ? "return " + results.front()
                           : fmt::format("call.return_list({})", fmt::join(results, ", ")));
}

}  // namespace kettle
