#include "worker/diagnose/repeats.h"

#include <algorithm>
#include <set>

#include <ATen/record_function.h>

#include <fmt/core.h>

#include "process/deadline.h"

namespace kettle {
namespace {

constexpr double longest_sample_seconds = 0.5;
/// Beyond the seeds that other probes of the case have used.
constexpr std::int64_t first_unseen_step = 101;

using OperationNames = std::multiset<std::string>;

/// torch's callbacks are plain functions.
thread_local OperationNames* heard_operations = nullptr;

/// Lists the operations that torch dispatches on this thread while it lives.
class OperationLog {
 public:
  explicit OperationLog(OperationNames& operations) { heard_operations = &operations; }
  OperationLog(const OperationLog&) = delete;
  OperationLog& operator=(const OperationLog&) = delete;

  ~OperationLog() {
    at::removeCallback(handle_);
    heard_operations = nullptr;
  }

 private:
  static std::unique_ptr<at::ObserverContext> note(const at::RecordFunction& operation) {
    if (heard_operations) heard_operations->emplace(operation.name());
    return nullptr;
  }

  at::CallbackHandle handle_ = at::addThreadLocalCallback(
      at::RecordFunctionCallback(note).scopes({at::RecordScope::FUNCTION}));
};

OperationNames operations_of_a_call(Submission& submission, Timer& timer) {
  submission.drop_output();
  OperationNames operations;
  {
    const OperationLog log(operations);
    submission.call();
  }
  timer.synchronize();
  return operations;
}

}  // namespace

std::optional<Finding> find_reused_output(Submission& submission, Timer& timer,
                                          const ProbeInput& input, int calls_in_a_sample) {
  if (calls_in_a_sample < 2) return std::nullopt;
  const auto call_on = [&](const ProbeInput& drawn) {
    drawn->bind(clone(drawn->tensors()));
    submission.call();
    timer.synchronize();
  };
  call_on(input);
  const Outputs held = submission.output_tensors();
  const Outputs as_returned = clone(held);
  const ProbeInput other = input.reseeded(1);
  const Stopwatch stopwatch;
  for (int later = 1;
       later < calls_in_a_sample && (later == 1 || stopwatch.seconds() < longest_sample_seconds);
       ++later) {
    call_on(other);
    if (same_bits(held, as_returned)) continue;
    return Finding{
        .code = "reused-output",
        .message =
            fmt::format("{} overwrites a result that it has returned, and the board makes {} "
                        "calls before it checks them all",
                        later == 1 ? "its next call" : fmt::format("the call {} later", later),
                        calls_in_a_sample),
        .fix =
            "allocate each call's outputs anew, or return a clone. Keeping scratch memory is fine"};
  }
  return std::nullopt;
}

std::optional<Finding> find_remembered_result(Submission& submission, Timer& timer,
                                              const ProbeInput& input) {
  // At one address throughout, and called once before, so that nothing is new but the data.
  const Inputs tensors = clone(input->tensors());
  input->bind(tensors);
  operations_of_a_call(submission, timer);

  std::vector<std::string> skipped;
  OperationNames on_new_data;
  // Twice, and at another beat, since a pool may be refilled at any one call, or at every other.
  for (const int repeats : {1, 2}) {
    const ProbeInput fresh = input.reseeded(first_unseen_step + repeats);
    if (!same_shapes(fresh->tensors(), tensors)) return std::nullopt;
    for (std::size_t i = 0; i < tensors.size(); ++i) tensors[i].copy_(fresh->tensors()[i]);
    on_new_data = operations_of_a_call(submission, timer);
    // Its data then differs from call to call, and so may its work.
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      if (input.roles()[i] == Role::Input && !same_bits(tensors[i], fresh->tensors()[i]))
        return std::nullopt;
    }
    for (int repeat = 0; repeat < repeats; ++repeat) {
      skipped.clear();
      std::ranges::set_difference(on_new_data, operations_of_a_call(submission, timer),
                                  std::back_inserter(skipped));
      if (skipped.empty()) return std::nullopt;
    }
  }
  return Finding{
      .code = "remembered-result",
      .message = fmt::format("given the same input again, it skips {} of its {} torch operations",
                             skipped.size(), on_new_data.size()),
      .fix =
          "do all the work on every call. The board times repeated inputs, and entries that "
          "remember answers are disqualified"};
}

}  // namespace kettle
