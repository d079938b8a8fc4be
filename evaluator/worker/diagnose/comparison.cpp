// A factorisation has many right answers, and its checker compares with none of them. So the
// reference's is first moved towards the submission's, for as long as the checker accepts it.

#include "worker/diagnose/comparison.h"

#include <algorithm>

#include <ATen/TensorOperators.h>

namespace kettle {
namespace {

/// Errors below this share of the largest are taken for noise.
constexpr double least_telling_error = 1e-3;
constexpr double noise_in_epsilons = 8;
/// The cosine below which two vectors are the same but for their sign.
constexpr double opposite = -0.9;
/// Each costs one run of the checker.
constexpr std::int64_t max_entries_tried = 64;

at::Tensor finite_part(const at::Tensor& tensor) {
  return tensor.to(at::kDouble).nan_to_num(0, 0, 0);
}

double largest(const at::Tensor& tensor) {
  return tensor.numel() == 0 ? 0 : finite_part(tensor).abs().max().item<double>();
}

bool can_compare(const Outputs& received, const Outputs& expected) {
  return !expected.empty() &&
         std::ranges::equal(received, expected, [](const at::Tensor& a, const at::Tensor& b) {
           return a.is_same_size(b) && a.device() == b.device() && has_arithmetic(a) &&
                  has_arithmetic(b);
         });
}

/// As wholes, even if one is scaled, or in most elements, even if the others are far off.
at::Tensor are_opposite(const at::Tensor& a, const at::Tensor& b, std::int64_t along) {
  const at::Tensor lengths = a.norm(2, along, true) * b.norm(2, along, true);
  const at::Tensor negated = ((a + b).abs() < a.abs() * (1 + opposite)).sum(along, true);
  return ((a * b).sum(along, true) < lengths * opposite) | (negated * 2 > a.size(along));
}

/// Of the columns or rows of each output.
void adopt_signs(Outputs& right, const Outputs& received, const ProbeInput& input) {
  for (std::size_t i = 0; i < right.size(); ++i) {
    if (right[i].dim() < 2 || !right[i].is_floating_point()) continue;
    for (const std::int64_t along : {-2, -1}) {
      const at::Tensor is_flipped =
          are_opposite(finite_part(right[i]), finite_part(received[i]), along);
      if (!is_flipped.any().item<bool>()) continue;
      Outputs flipped = replacing(right, i, (-right[i]).where(is_flipped, right[i]));
      if (input.accepts(flipped)) right = std::move(flipped);
    }
  }
}

/// Those of a batch that are right by another route.
void adopt_entries(Outputs& right, const Outputs& received, const ProbeInput& input) {
  const std::int64_t entries = right.front().dim() > 2 ? right.front().size(0) : 0;
  const auto is_batch = [&](const at::Tensor& one) {
    return one.dim() > 0 && one.size(0) == entries;
  };
  if (entries < 2 || entries > max_entries_tried || !std::ranges::all_of(right, is_batch)) return;

  const auto adopt = [&](std::int64_t entry) {
    Outputs mixed = clone(right);
    for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i][entry].copy_(received[i][entry]);
    if (same_bits(mixed, right)) return true;
    if (!input.accepts(mixed)) return false;
    right = std::move(mixed);
    return true;
  };
  const bool is_first_right = adopt(0);
  if (!adopt(entries - 1) && !is_first_right) return;  // Most faults are in every entry.
  for (std::int64_t entry = 1; entry + 1 < entries; ++entry) adopt(entry);
}

Outputs nearest_right_answer(const Outputs& received, const ProbeInput& input) {
  Outputs right = input->expected();
  adopt_signs(right, received, input);
  adopt_entries(right, received, input);
  return right;
}

ComparedOutput by_own_tolerance(const Outputs& received, const Outputs& right, std::size_t index) {
  const double noise = noise_in_epsilons * epsilon_of(right[index]) * largest(right[index]);
  const double error = largest(received[index].to(at::kDouble) - right[index]);
  return {received[index], right[index],
          Tolerance{.relative = 0, .absolute = std::max(noise, least_telling_error * error)},
          index};
}

bool has_wrong_values(const ComparedOutput& compared) {
  try {
    return mismatch_mask(compared.received, compared.expected, compared.tolerance)
        .any()
        .item<bool>();
  } catch (const c10::NotImplementedError&) {  // A dtype with no arithmetic.
    return false;
  }
}

}  // namespace

std::vector<Comparison> compare_wrong_outputs(const GuardedCall& call, const ProbeInput& input) {
  std::vector<Comparison> wrong;
  for (const ComparedOutput& compared : call.judgement.compared) {
    if (has_wrong_values(compared)) wrong.push_back({compared});
  }
  const Outputs& received = call.outputs;
  if (!wrong.empty() || !can_compare(received, input->expected())) return wrong;
  if (!input.accepts(input->expected())) return wrong;

  const Outputs right = nearest_right_answer(received, input);
  for (std::size_t i = 0; i < received.size(); ++i) {
    const ComparedOutput compared = by_own_tolerance(received, right, i);
    if (has_wrong_values(compared) && !input.accepts(replacing(right, i, received[i]))) {
      wrong.push_back({compared, received, right});
    }
  }
  return wrong;
}

std::optional<ComparedOutput> compare_output(const GuardedCall& call, const ProbeInput& input,
                                             std::size_t index) {
  const std::vector<ComparedOutput>& heard = call.judgement.compared;
  if (const auto own = std::ranges::find(heard, index, &ComparedOutput::index);
      own != heard.end()) {
    return *own;
  }
  if (!can_compare(call.outputs, input->expected())) return std::nullopt;
  return by_own_tolerance(call.outputs, nearest_right_answer(call.outputs, input), index);
}

bool are_alike(const GuardedCall& a, const GuardedCall& b) {
  if (a.is_right != b.is_right) return false;
  if (same_bits(a.outputs, b.outputs)) return true;
  if (!a.judgement.compared.empty()) {
    return std::ranges::equal(a.judgement.compared, b.judgement.compared,
                              [](const ComparedOutput& x, const ComparedOutput& y) {
                                return ComparedOutput{x.received, y.received, x.tolerance}.agrees();
                              });
  }
  return std::ranges::equal(a.outputs, b.outputs, [](const at::Tensor& x, const at::Tensor& y) {
    return has_arithmetic(x) &&
           ComparedOutput{x, y, Tolerance{0, least_telling_error * largest(x)}}.agrees();
  });
}

double epsilon_of(const at::Tensor& tensor) {
  switch (tensor.scalar_type()) {
    case at::kBFloat16: return 0x1p-7;
    case at::kHalf: return 0x1p-10;
    case at::kFloat: return 0x1p-23;
    case at::kDouble: return 0x1p-52;
    default: return 0;
  }
}

}  // namespace kettle
