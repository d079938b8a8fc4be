#include "harness/tensor_subject.h"

namespace kettle {

void TensorSubject::generate(const Arguments& arguments) {
  generated_ = task_.generate(task_.validate(arguments), device_);
  drop_submission_inputs();
}

void TensorSubject::clone_inputs(CloneFor recipient) {
  checker_inputs_ = recipient == CloneFor::Checker ? clone(generated_) : generated_;
  submission_.bind(recipient == CloneFor::Submission ? clone(generated_) : generated_);
}

Verdict TensorSubject::check(CheckMethod method) {
  const Output output = submission_.output();
  is_checking_ = true;
  Verdict verdict = task_.check(checker_inputs_, output, method);
  is_checking_ = false;
  return verdict;
}

void TensorSubject::drop_everything() {
  generated_.clear();
  checker_inputs_.clear();
  drop_submission_inputs();
  drop_output();
}

}  // namespace kettle
