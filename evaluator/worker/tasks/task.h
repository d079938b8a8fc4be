#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worker/harness/compare.h"
#include "worker/harness/loop/workload.h"
#include "worker/harness/submission.h"

// All that the loop, the probes and the timers know of a board. built_in/ and python/ implement it.

namespace kettle {

/// A base of what a task throws, in place of torch's own error, when its Python lacks GPU memory.
struct TaskOutOfMemory {};

/// Two tensors that a checker compares.
struct ComparedOutput {
  at::Tensor received;
  at::Tensor expected;
  /// Unset where they must be equal.
  std::optional<Tolerance> tolerance;
  /// Of the output that `received` is, or was converted from.
  std::size_t index = 0;

  /// Whether the board's comparison would pass them, without raising.
  bool agrees() const;
};

/// What a task's checker makes of one result.
struct Judgement {
  /// Empty for a checker that tests properties, or compares by means that Kettle does not know.
  std::vector<ComparedOutput> compared;
  /// Unset where comparing those is all that it does. An exception from it is a failure here.
  std::optional<Verdict> verdict;

  bool passed() const;
};

class Case;

struct StricterCase {
  /// As in "sorted data".
  std::string data;
  std::unique_ptr<Case> drawn;
};

/// The inputs that one case line gives, for probing. No submission is given these very tensors.
class Case {
 public:
  virtual ~Case() = default;

  /// Those among its arguments, depth first. Each is dense.
  virtual const Inputs& tensors() const = 0;
  /// The same for one call that may overwrite them, after which only `judge` can be used.
  virtual Inputs tensors_for_one_call() { return clone(tensors()); }

  /// Has the submission's next calls take this case's arguments, with these in place of its own.
  virtual void bind(const Inputs& replacements) = 0;

  /// The checker gets the very object that the submission last returned.
  virtual Judgement judge_last_call() = 0;
  /// The checker gets these in the tuple or list that the reference returns.
  virtual Judgement judge(const Outputs& outputs) = 0;

  /// Empty where the task has no reference, or that raises.
  virtual const Outputs& expected() = 0;
  virtual Outputs expected_in_fp64() = 0;

  virtual std::unique_ptr<Case> with_tensors(const Inputs& others) const = 0;

  /// Set where the task says which argument is for the result.
  virtual std::optional<at::ScalarType> buffer_dtype() const { return std::nullopt; }

  /// Whether changing that one of `tensors` is part of the job, as it is with a cache.
  virtual bool is_written_by_reference(std::size_t /*index*/) { return false; }

  /// The data and checkers that upstream has proposed for this board, in this case's size.
  virtual std::vector<StricterCase> stricter_cases() const { return {}; }
};

/// A board's generator and checker, paired with a submission.
class Task {
 public:
  virtual ~Task() = default;

  /// Loading it loads the task too.
  virtual Submission& submission() = 0;

  /// For the board's own loop, whose every allocation it keeps in order.
  virtual std::unique_ptr<Workload> make_workload() = 0;

  virtual std::unique_ptr<Case> make_case(const Arguments& arguments) = 0;

  /// Otherwise it has only a checker.
  virtual bool has_reference() const { return true; }
};

}  // namespace kettle
