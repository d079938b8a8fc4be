#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "driver/plan/plan.h"
#include "result/observer.h"

namespace kettle {

/// Runs a plan's phases, each in a fresh process.
class Engine {
 public:
  virtual ~Engine() = default;

  /// `seed` is mixed into the cases' own.
  virtual PhaseResult run(Phase phase, std::optional<std::int64_t> seed) = 0;
};

/// The task's own eval script, run as the server runs it.
std::unique_ptr<Engine> make_official_engine(const Plan& plan, Observer& observer);

}  // namespace kettle
