#pragma once

#include "harness/subject.h"
#include "harness/submission.h"
#include "harness/task.h"

namespace kettle {

/// A built-in task paired with a submission. Its batches are of one input.
class TensorSubject final : public Subject {
 public:
  TensorSubject(const Task& task, Submission& submission, at::Device device)
      : task_(task), submission_(submission), device_(device) {}

  void load_submission() override { submission_.load(); }
  void generate(std::span<const Arguments> batch) override;
  void copy_for_checker(std::span<const std::string> parts) override;
  void call() override { submission_.call(); }
  void call_on_clones() override;
  void resume() override { submission_.bind(inputs_); }
  Footprint footprint() override;
  void drop_outputs() override { submission_.drop_output(); }
  void drop_checkers_copy() override { checkers_copy_.clear(); }
  void drop_everything() override;

 private:
  Verdict run_checker(std::size_t index, CheckMethod method) override;

  const Task& task_;
  Submission& submission_;
  at::Device device_;
  Inputs inputs_;
  Inputs checkers_copy_;
};

}  // namespace kettle
