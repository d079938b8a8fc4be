#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "driver/tune/sweep_step.h"

namespace kettle {

/// The machines that share a sweep. One that is lost, or cannot run the file, is left out with a
/// notice. Every function throws a `UserError` once none is left, and for any other failure.
class SweepTeam {
 public:
  /// Asks each where it would run the request.
  SweepTeam(const std::vector<std::shared_ptr<SweepMachine>>& machines, Request request,
            Observer& observer);

  /// What the first machine that is left has said of the run.
  const Result& description() const { return members_.front().description; }
  /// Each kind of device among them.
  std::string devices() const;
  std::size_t size() const { return members_.size(); }
  void keep_only_the_first() { members_.resize(1); }

  /// Deals the points out, and keeps calling `on_wait`. Those of a lost machine are left undone.
  void screen(const std::vector<Parameters>& points, PointKeeper& keeper,
              const std::function<void()>& on_wait);

  /// On the first machine. If that is lost, the step is left undone.
  void take(const SweepStep& step, PointKeeper& keeper);

 private:
  struct Member {
    std::shared_ptr<SweepMachine> machine;
    Result description;
  };

  /// One step for each of the first members.
  void take_together(const std::vector<SweepStep>& steps, PointKeeper& keeper, Observer& told,
                     const std::function<void()>& on_wait = {});

  std::vector<Member> members_;
  Request request_;
  Observer& observer_;
};

}  // namespace kettle
