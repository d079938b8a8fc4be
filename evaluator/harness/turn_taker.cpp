#include "harness/turn_taker.h"

#include <ATen/DeviceAccelerator.h>

namespace kettle {

Verdict TurnTaker::prepare(const std::string& case_line) {
  const Inputs& inputs = inputs_[case_line] =
      task_.generate(task_.validate(case_arguments(case_line, job_.secret_seed)), device_);
  const Inputs originals = clone(inputs);
  submission_.bind(inputs);
  submission_.call();
  Verdict verdict = task_.check(originals, submission_.output());
  submission_.drop_output();
  return verdict;
}

record::CaseEnded TurnTaker::take(const Turn& turn) {
  record::CaseEnded ended;
  if (!inputs_.contains(turn.case_line)) {
    ended.verdict = prepare(turn.case_line);
    if (device_.is_cuda()) at::accelerator::emptyCache();  // Other workers need the room.
    if (!ended.verdict.passed()) return ended;
  }
  const Inputs& inputs = inputs_.at(turn.case_line);
  ended.bytes = bytes_in(inputs);
  submission_.bind(inputs);
  // The first sample pays for switching to this process, and is thrown away.
  for (int sample = 0; sample <= turn.samples; ++sample) {
    timer_.synchronize();
    timer_.flush_and_start(job_.dialect.flush_bytes);
    submission_.call();
    const double nanoseconds = timer_.stop();
    submission_.drop_output();
    if (sample > 0) ended.samples_ns.push_back(nanoseconds);
  }
  return ended;
}

}  // namespace kettle
