#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "worker/harness/compare.h"
#include "worker/harness/loop/workload.h"
#include "worker/harness/submission.h"

// All that the loop, the probes and the timers know of a board. built_in/ and python/ implement it.

namespace kettle {

/// Two tensors that a checker compares.
struct ComparedOutput {
  at::Tensor received;
  at::Tensor expected;
  /// Unset where they must be equal.
  std::optional<Tolerance> tolerance;

  /// Whether the board's comparison would pass them, without raising.
  bool agrees() const;
};

/// What a task's checker makes of one output.
struct Judgement {
  /// Empty for a checker that tests properties, or compares by means that Kettle does not know.
  std::vector<ComparedOutput> compared;
  /// Unset where comparing those is all that it does. An exception from it is a failure here.
  std::optional<Verdict> verdict;

  bool passed() const;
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

  /// `output` is the submission's last, or a copy. Where `expected` is known it can be any.
  virtual Judgement judge(const Output& output) = 0;

  // A task that can be asked about any inputs has these too. Others give nothing.
  virtual at::Tensor expected() const { return {}; }
  virtual at::Tensor expected_in_fp64() const { return {}; }
  virtual std::unique_ptr<Case> with_tensors(const Inputs& /*others*/) const { return nullptr; }
};

/// A board's generator and checker, paired with a submission.
class Task {
 public:
  virtual ~Task() = default;

  /// Loading it loads the task too. An output of several tensors comes as all their bytes.
  virtual Submission& submission() = 0;

  /// For the board's own loop, whose every allocation it keeps in order.
  virtual std::unique_ptr<Workload> make_workload() = 0;

  virtual std::unique_ptr<Case> make_case(const Arguments& arguments) = 0;
};

}  // namespace kettle
