#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "result/observer.h"
#include "runner/plan.h"
#include "runner/warm_server.h"

namespace kettle {

struct Worker {
  std::unique_ptr<Child> process;
  bool is_warm = false;
  /// False if it ended, or took too long, before it could take a job.
  bool is_ready = false;
};

/// Supplies a fresh worker for each phase of a plan: warm if it can, and otherwise cold.
class Workers {
 public:
  /// Sets them starting, so that this overlaps with a build.
  Workers(const Plan& plan, Observer& observer);

  /// Waits until a worker is ready for `phase`, and before a timed one until none is still
  /// starting.
  Worker next(Phase phase);

  /// Makes every worker from here on a cold one, starting with one for `phase`.
  void go_cold(Phase phase);

  /// What starts a cold worker.
  const Command& command() const { return command_; }

 private:
  std::optional<Worker> next_warm();

  const Plan& plan_;
  Observer& observer_;
  Command command_;
  std::optional<WarmServer> server_;
  std::deque<Worker> cold_;
};

}  // namespace kettle
