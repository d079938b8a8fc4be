#pragma once

#include <map>

#include "harness/loop.h"
#include "harness/task.h"

namespace kettle {

/// Times a loaded submission a few samples at a time, so that others can have the card in between.
class TurnTaker {
 public:
  TurnTaker(const Job& job, const Task& task, Submission& submission, Timer& timer,
            at::Device device)
      : job_(job), task_(task), submission_(submission), timer_(timer), device_(device) {}

  /// A case's first turn checks the result, as the board's benchmark does. Its inputs then stay.
  record::CaseEnded take(const Turn& turn);

 private:
  Verdict prepare(const std::string& case_line);

  const Job& job_;
  const Task& task_;
  Submission& submission_;
  Timer& timer_;
  at::Device device_;
  std::map<std::string, Inputs> inputs_;
};

}  // namespace kettle
