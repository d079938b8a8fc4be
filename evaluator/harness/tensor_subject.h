#pragma once

#include "harness/loop.h"
#include "harness/submission.h"
#include "harness/task.h"

namespace kettle {

/// A built-in task paired with a submission.
class TensorSubject final : public Subject {
 public:
  TensorSubject(const Task& task, Submission& submission, at::Device device)
      : task_(task), submission_(submission), device_(device) {}

  void load_submission() override { submission_.load(); }
  void generate(const Arguments& arguments) override;
  std::int64_t bytes() const override { return bytes_in(generated_); }
  void clone_inputs(CloneFor recipient) override;
  void call() override { submission_.call(); }
  Verdict check(CheckMethod method) override;
  void drop_submission_inputs() override { submission_.bind({}); }
  void drop_output() override { submission_.drop_output(); }
  void drop_everything() override;

  /// After an exception, whether it came from the board's checker and not from the submission.
  bool is_checking() const { return is_checking_; }

 private:
  const Task& task_;
  Submission& submission_;
  at::Device device_;
  Inputs generated_;
  Inputs checker_inputs_;
  bool is_checking_ = false;
};

}  // namespace kettle
