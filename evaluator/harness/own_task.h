#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "harness/compare.h"
#include "harness/subject.h"
#include "harness/submission.h"

namespace kettle {

/// Two tensors that a task's checker was heard to compare.
struct Compared {
  at::Tensor received;
  at::Tensor expected;
  /// Unset where they must be equal.
  std::optional<Tolerance> tolerance;
};

struct Judgement {
  /// An exception from the checker is a failure here.
  Verdict verdict;
  /// Empty for a checker that tests properties, or compares by means that Kettle does not know.
  std::vector<Compared> compared;
};

/// One input of a task with its own reference. No submission is ever given its tensors.
class OwnCase {
 public:
  virtual ~OwnCase() = default;

  /// Those in its tuples, lists and dicts, depth first.
  virtual const Inputs& tensors() const = 0;

  /// From now on, the tensors that are bound to the task's submission take the places of these.
  virtual void pose() = 0;

  /// What the checker says of the submission's last output, as the answer to this input.
  virtual Judgement judge() = 0;
};

/// A task whose generator and checker are its own Python files, paired with a submission.
class OwnTask {
 public:
  virtual ~OwnTask() = default;

  virtual std::unique_ptr<Subject> make_subject() = 0;

  // The rest are for probes.

  /// Loading it loads the task too. An output of several tensors comes as all their bytes.
  virtual Submission& submission() = 0;
  virtual std::unique_ptr<OwnCase> generate(const Arguments& arguments) = 0;
};

}  // namespace kettle
