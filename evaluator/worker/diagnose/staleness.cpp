#include "worker/diagnose/staleness.h"

#include <algorithm>

#include <fmt/core.h>

namespace kettle {
namespace {

/// Given one wrong output's judgements against new data and against old: whether it, or one of its
/// wrong tensors, is right for the old.
bool is_old_answer(const Judgement& as_fresh, const Judgement& as_old) {
  for (std::size_t i = 0; i < std::min(as_fresh.compared.size(), as_old.compared.size()); ++i) {
    if (as_old.compared[i].agrees() && !as_fresh.compared[i].agrees()) return true;
  }
  return as_old.passed();
}

/// Which one old input, among new ones, this wrong output is the right answer for.
std::optional<std::string> old_input_in(const Output& output, const ProbeInput& old,
                                        const ProbeInput& fresh) {
  for (std::size_t i = 0; fresh.knows_answers() && i < old.roles().size(); ++i) {
    if (old.roles()[i] == Role::Buffer) continue;
    Inputs mixed = fresh->tensors();
    mixed[i] = old->tensors()[i];
    if (fresh.with_tensors(mixed).accepts(output))
      return fmt::format("still uses the old input {}", i);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> find_stale_result(GuardedCaller& caller, const ProbeInput& old) {
  const ProbeInput fresh = old.reseeded(1);
  if (!std::ranges::equal(fresh->tensors(), old->tensors(), {}, &at::Tensor::nbytes,
                          &at::Tensor::nbytes))
    return std::nullopt;
  const GuardedCall in_place = caller.call(fresh, {.same_addresses = true});
  const Judgement as_fresh = fresh->judge(in_place.output);
  if (as_fresh.passed()) return std::nullopt;

  std::optional<std::string> fault = is_old_answer(as_fresh, old->judge(in_place.output))
                                         ? "returns the answer for the old data"
                                         : old_input_in(in_place.output, old, fresh);
  const bool is_right_elsewhere = fresh.accepts(caller.call(fresh).output);
  if (const at::Tensor result = in_place.tensor();
      !fault && is_right_elsewhere && result.defined() && !bytes_of(result).any().item<bool>()) {
    fault = "skips the work";
  }
  if (!fault) return std::nullopt;  // It is just wrong for that seed.
  return stale_result(fmt::format("given new data {}, it {}",
                                  is_right_elsewhere ? "at the same address" : "of the same shape",
                                  *fault));
}

Finding stale_result(const std::string& message) {
  return {.code = "stale-result",
          .message = message,
          .fix =
              "compute from the inputs on every call: the board passes new data, often at the same "
              "address. Keeping scratch memory or a compiled kernel is fine"};
}

}  // namespace kettle
