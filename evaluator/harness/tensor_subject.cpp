#include "harness/tensor_subject.h"

namespace kettle {

void TensorSubject::generate(std::span<const Arguments> batch) {
  inputs_ = task_.generate(task_.validate(batch.front()), device_);
  submission_.bind(inputs_);
}

void TensorSubject::copy_for_checker(std::span<const std::string> /*parts*/) {
  checkers_copy_ = clone(inputs_);
}

void TensorSubject::call_on_clones() {
  submission_.bind(clone(inputs_));
  submission_.call();
  submission_.bind(inputs_);
}

Verdict TensorSubject::run_checker(std::size_t /*index*/, CheckMethod method) {
  return task_.check(checkers_copy_.empty() ? inputs_ : checkers_copy_, submission_.output(),
                     method);
}

Footprint TensorSubject::footprint() {
  const std::int64_t buffer = bytes_in({inputs_.back()});
  return {.read = bytes_in(inputs_) - buffer, .written = buffer};
}

void TensorSubject::drop_everything() {
  inputs_.clear();
  drop_checkers_copy();
  submission_.bind({});
  drop_outputs();
}

}  // namespace kettle
