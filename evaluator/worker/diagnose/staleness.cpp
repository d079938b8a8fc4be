#include "worker/diagnose/staleness.h"

#include <algorithm>

#include <fmt/core.h>

namespace kettle {
namespace {

/// Each costs one run of the reference.
constexpr std::ptrdiff_t max_inputs_mixed = 8;

/// Given one wrong output's judgements against new data and against old: whether it, or one of its
/// wrong tensors, is right for the old.
bool is_old_answer(const Judgement& as_fresh, const Judgement& as_old) {
  for (std::size_t i = 0; i < std::min(as_fresh.compared.size(), as_old.compared.size()); ++i) {
    if (as_old.compared[i].agrees() && !as_fresh.compared[i].agrees()) return true;
  }
  return as_old.passed();
}

/// Which old inputs, among new ones, these wrong outputs are the right answer for.
std::optional<std::string> old_input_in(const Outputs& outputs, const ProbeInput& old,
                                        const ProbeInput& fresh) {
  const auto count = std::ranges::count(old.roles(), Role::Input);
  for (std::size_t i = 0; count > 1 && count <= max_inputs_mixed && i < old.roles().size(); ++i) {
    if (old.roles()[i] != Role::Input) continue;
    if (fresh.with_tensors(replacing(fresh->tensors(), i, old->tensors()[i])).accepts(outputs)) {
      return fmt::format("still uses the old input {}", i);
    }
  }
  return std::nullopt;
}

bool is_all_zero(const Outputs& outputs) {
  return std::ranges::none_of(
      outputs, [](const at::Tensor& output) { return bytes_of(output).any().item<bool>(); });
}

}  // namespace

std::optional<Staleness> find_stale_result(GuardedCaller& caller, const ProbeInput& old) {
  const ProbeInput fresh = old.reseeded(1);
  if (!same_shapes(fresh->tensors(), old->tensors())) return std::nullopt;
  const GuardedCall in_place = caller.call(fresh, {.same_addresses = true});
  if (in_place.is_right) return std::nullopt;

  std::optional<std::string> fault = is_old_answer(in_place.judgement, old->judge(in_place.outputs))
                                         ? "returns the answer for the old data"
                                         : old_input_in(in_place.outputs, old, fresh);
  const bool is_right_elsewhere = caller.call(fresh).is_right;
  if (!fault && is_right_elsewhere) {
    // Only chance would not do it again, the other way round.
    if (caller.call(old, {.same_addresses = true}).is_right) return std::nullopt;
    if (is_all_zero(in_place.outputs)) fault = "skips the work";
  }
  const std::string message = fmt::format(
      "given new data {}, it {}", is_right_elsewhere ? "at the same address" : "of the same shape",
      fault.value_or("still uses something that it worked out from the old data"));
  return Staleness{stale_result(message), fault || is_right_elsewhere};
}

Finding stale_result(const std::string& message) {
  return {.code = "stale-result",
          .message = message,
          .fix =
              "compute from the inputs on every call: the board passes new data, often at the same "
              "address. Keeping scratch memory or a compiled kernel is fine"};
}

}  // namespace kettle
