#include "diagnose/staleness.h"

#include <fmt/core.h>

namespace kettle {
namespace {

/// Which of the old inputs this wrong output is the right answer for, if any.
std::optional<std::string> old_data_in(const Output& output, const Problem& old,
                                       const Problem& fresh) {
  if (old.accepts(output)) return returns_old_answer;
  const std::size_t input_count = old.inputs().size() - 1;
  for (std::size_t i = 0; input_count > 1 && i < input_count; ++i) {
    Inputs mixed = fresh.inputs();
    mixed[i] = old.inputs()[i];
    if (fresh.with_inputs(mixed).accepts(output))
      return fmt::format("still uses the old input {}", i);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> find_stale_result(Rig& rig, const Problem& problem) {
  const Problem fresh = problem.reseeded(1);
  const Trial in_place = rig.call(fresh, {.same_addresses = true});
  if (fresh.accepts(in_place.output)) return std::nullopt;

  const bool is_right_elsewhere = fresh.accepts(rig.call(fresh).output);
  std::optional<std::string> fault = old_data_in(in_place.output, problem, fresh);
  if (const at::Tensor result = in_place.tensor();
      !fault && is_right_elsewhere && result.defined() && !result.any().item<bool>()) {
    fault = "skips the work";
  }
  if (!fault) return std::nullopt;  // It is just wrong for that seed.
  return stale_result(is_right_elsewhere, *fault);
}

Finding stale_result(bool is_right_elsewhere, const std::string& fault) {
  return stale_result(fmt::format("given new data {}, it {}",
                                  is_right_elsewhere ? "at the same address" : "of the same shape",
                                  fault));
}

Finding stale_result(const std::string& message) {
  return {.code = "stale-result",
          .message = message,
          .fix =
              "compute from the inputs on every call: the board passes new data, often at the same "
              "address. Keeping scratch memory or a compiled kernel is fine"};
}

}  // namespace kettle
