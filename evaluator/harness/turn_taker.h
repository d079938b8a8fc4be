#pragma once

#include <functional>
#include <map>
#include <memory>

#include "harness/sampler.h"
#include "result/record.h"
#include "spec/job.h"

namespace kettle {

/// Times a loaded submission a few samples at a time, so that others can have the card in between.
class TurnTaker {
 public:
  using MakeSubject = std::function<std::unique_ptr<Subject>()>;

  TurnTaker(const Job& job, MakeSubject make_subject, Timer& timer)
      : job_(job), make_subject_(std::move(make_subject)), timer_(timer) {}

  /// A case's first turn checks the result, as the board's benchmark does. Its inputs then stay.
  record::CaseEnded take(const Turn& turn);

 private:
  struct Case {
    std::unique_ptr<Subject> subject;
    std::unique_ptr<Sampler> sampler;
  };

  Verdict prepare(const std::string& case_line);

  const Job& job_;
  MakeSubject make_subject_;
  Timer& timer_;
  std::map<std::string, Case> cases_;
};

}  // namespace kettle
