#include "worker/diagnose/operations.h"

#include <algorithm>
#include <string_view>

#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>
#include <c10/util/ScopeExit.h>

namespace kettle {
namespace {

using Operands = c10::ArrayRef<const c10::IValue>;

double elements_of(const c10::IValue& operand) {
  return static_cast<double>(operand.toTensor().numel());
}

double length_of(const c10::IValue& operand, int dimension) {
  return static_cast<double>(operand.toTensor().size(dimension));
}

double product(Operands operands) {
  const bool has_pairs = operands[0].toTensor().scalar_type() == c10::kFloat4_e2m1fn_x2;
  return (has_pairs ? 4 : 2) * elements_of(operands[0]) * length_of(operands[1], -1);
}

/// Of (input, weight, bias, stride, padding, dilation, ...).
double convolution(Operands operands) {
  const at::Tensor& input = operands[0].toTensor();
  const at::Tensor& weight = operands[1].toTensor();
  double places = length_of(operands[0], 0);
  for (std::int64_t dimension = 2; dimension < input.dim(); ++dimension) {
    const auto setting = [&](std::size_t operand) {
      const std::vector<std::int64_t> values = operands[operand].toIntVector();
      return values.size() == 1 ? values.front() : values.at(dimension - 2);
    };
    const std::int64_t reach = setting(5) * (weight.size(dimension) - 1);
    const std::int64_t steps = (input.size(dimension) + (2 * setting(4)) - reach - 1) / setting(3);
    places *= static_cast<double>(steps + 1);
  }
  return 2 * places * elements_of(operands[1]);
}

/// Of (query, key, value, mask, dropout, is_causal, ...).
double attention(Operands operands) {
  const double queries = elements_of(operands[0]) / length_of(operands[0], -1);
  return (operands[5].toBool() ? 1 : 2) * queries * length_of(operands[1], -2) *
         (length_of(operands[0], -1) + length_of(operands[2], -1));
}

// The factorisations' counts are Golub and Van Loan's, Matrix Computations, 4.2, 5.2 and 8.3.

double cholesky(Operands operands) {
  return elements_of(operands[0]) * length_of(operands[0], -1) / 3;
}

double householder_qr(Operands operands) {
  const auto [shorter, longer] =
      std::minmax({length_of(operands[0], -2), length_of(operands[0], -1)});
  return 2 * elements_of(operands[0]) * shorter * (1 - (shorter / longer / 3));
}

double symmetric_eigenvectors(Operands operands) {
  return 9 * elements_of(operands[0]) * length_of(operands[0], -1);
}

struct Formula {
  double (*count)(Operands);
  /// The operands before it are only added to the result.
  std::size_t first = 0;
};

const std::map<std::string_view, Formula>& formulas() {
  static const std::map<std::string_view, Formula> by_name = {
      {"aten::mm", {product}},
      {"aten::bmm", {product}},
      {"aten::_scaled_mm", {product}},
      {"aten::addmm", {product, 1}},
      {"aten::baddbmm", {product, 1}},
      {"aten::convolution", {convolution}},
      {"aten::scaled_dot_product_attention", {attention}},
      {"aten::linalg_cholesky_ex", {cholesky}},
      {"aten::geqrf", {householder_qr}},
      {"aten::linalg_qr", {householder_qr}},
      {"aten::linalg_eigh", {symmetric_eigenvectors}}};
  return by_name;
}

/// torch's callbacks can hold no state of their own.
struct Tally {
  Operations operations;
  /// An operator that is counted may be made of others that would be.
  bool is_inside = false;
};
thread_local Tally counting;

std::unique_ptr<at::ObserverContext> on_enter(const at::RecordFunction& call) {
  const auto formula = formulas().find(call.name());
  if (counting.is_inside || formula == formulas().end()) return nullptr;
  const Operands operands = call.inputs().slice(formula->second.first);
  counting.operations[operands[0].toTensor().scalar_type()] += formula->second.count(operands);
  counting.is_inside = true;
  struct Counted : at::ObserverContext {};
  return std::make_unique<Counted>();
}

void on_leave(const at::RecordFunction& /*call*/, at::ObserverContext* counted) {
  if (counted) counting.is_inside = false;
}

}  // namespace

Operations count_operations(const std::function<void()>& work) {
  counting = {};
  const at::CallbackHandle handle =
      at::addThreadLocalCallback(at::RecordFunctionCallback(on_enter, on_leave)
                                     .needsInputs(true)
                                     .scopes({at::RecordScope::FUNCTION}));
  const auto remove = c10::make_scope_exit([handle] { at::removeCallback(handle); });
  work();
  return counting.operations;
}

Operations count_references_operations(const Case& made) {
  // On a new case, since this one may have its answer already.
  return count_operations([&] { made.with_tensors(made.tensors())->expected(); });
}

}  // namespace kettle
