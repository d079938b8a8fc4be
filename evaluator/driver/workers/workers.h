#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "driver/plan/plan.h"
#include "driver/workers/warm_server.h"
#include "result/observer.h"

namespace kettle {

struct Worker {
  std::unique_ptr<Child> process;
  bool is_warm = false;
  /// False if it ended, or took too long, before it could take a job.
  bool is_ready = false;
};

/// Supplies a fresh worker for each job of a plan: warm if it can, and otherwise cold.
class Workers {
 public:
  /// Sets them starting, so that this overlaps with a build.
  Workers(const Plan& plan, Observer& observer, std::size_t expected_jobs);

  /// Waits until a worker is ready for `phase`, and before a timed one until none is still
  /// starting.
  Worker next(Phase phase);

  /// Sets them starting for this many more jobs.
  void expect(std::size_t jobs);

  bool expects_no_more() const { return jobs_left_ == 0; }

  /// Makes every worker from here on a cold one, starting with one for the last job again.
  void start_over_cold();

  /// What starts a cold worker.
  const Command& command() const { return command_; }

 private:
  std::optional<Worker> next_warm();
  void go_cold();

  const Plan& plan_;
  Observer& observer_;
  Command command_;
  std::size_t jobs_left_;
  std::optional<WarmServer> server_;
  std::deque<Worker> cold_;
};

}  // namespace kettle
