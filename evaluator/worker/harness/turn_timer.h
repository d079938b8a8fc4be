#pragma once

#include <memory>

#include "protocol/job.h"
#include "protocol/record.h"
#include "worker/harness/loop/sampler.h"

namespace kettle {

/// Times a loaded submission a few samples at a time, so that others can have the card in between.
/// It holds one case, whose inputs stay from turn to turn.
class TurnTimer {
 public:
  TurnTimer(const Job& job, Workload& workload, Timer& timer)
      : job_(job), workload_(workload), timer_(timer) {}

  record::CaseEnded take(const Turn& turn);

 private:
  Checked prepare(const Turn& turn);
  record::CaseEnded sample(const Turn& turn);
  void give_back_memory();

  const Job& job_;
  Workload& workload_;
  Timer& timer_;
  std::unique_ptr<Sampler> sampler_;
  /// The last sample, if the next would find the memory that it needs already there.
  double last_sample_ns_ = 0;
};

}  // namespace kettle
