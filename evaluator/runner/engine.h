#pragma once

#include <memory>
#include <vector>

#include "result/observer.h"
#include "runner/plan.h"

namespace kettle {

/// Runs a plan's phases, each in a fresh process.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual PhaseResult run(Phase phase) = 0;

  /// Files besides the submission that went into the phases run so far.
  virtual std::vector<fs::path> dependencies() const { return {}; }
};

/// Kettle's own harness.
std::unique_ptr<Engine> make_native_engine(const Plan& plan, Observer& observer);

/// The task's own eval script, run as the server runs it.
std::unique_ptr<Engine> make_official_engine(const Plan& plan, Observer& observer);

}  // namespace kettle
