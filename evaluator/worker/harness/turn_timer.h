#pragma once

#include <functional>
#include <map>
#include <memory>

#include "protocol/job.h"
#include "protocol/record.h"
#include "worker/harness/loop/sampler.h"

namespace kettle {

/// Times a loaded submission a few samples at a time, so that others can have the card in between.
class TurnTimer {
 public:
  using MakeWorkload = std::function<std::unique_ptr<Workload>()>;

  TurnTimer(const Job& job, MakeWorkload make_workload, Timer& timer)
      : job_(job), make_workload_(std::move(make_workload)), timer_(timer) {}

  /// A case's first turn checks the result, as the board's benchmark does. Its inputs then stay.
  record::CaseEnded take(const Turn& turn);

 private:
  struct Case {
    std::unique_ptr<Workload> workload;
    std::unique_ptr<Sampler> sampler;
  };

  Verdict prepare(const std::string& case_line);

  const Job& job_;
  MakeWorkload make_workload_;
  Timer& timer_;
  std::map<std::string, Case> cases_;
};

}  // namespace kettle
