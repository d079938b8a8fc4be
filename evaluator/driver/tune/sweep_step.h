#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/plan/plan.h"
#include "driver/tune/point_keeper.h"
#include "result/observer.h"

namespace kettle {

/// A part of a sweep that one device does by itself.
struct SweepStep {
  /// `Describe` only says, in its result, where the others would run.
  enum class Kind : std::uint8_t { Describe, Screen, Finals, CaseFinals };

  Kind kind = Kind::Describe;
  std::vector<Parameters> points;
  std::string case_line;
  /// Whether the unchanged file has passed before.
  bool had_baseline = false;
};

void take_step(const Plan& plan, const SweepStep& step, PointKeeper& keeper, Observer& observer);

/// For a request that holds the source's bytes. Whatever goes wrong, the result says so.
Result take_step(const Request& request, const SweepStep& step, PointKeeper& keeper,
                 Observer& observer);

/// Another machine, which takes steps while this process attends to the rest.
class SweepMachine {
 public:
  virtual ~SweepMachine() = default;

  virtual void begin(const Request& request, const SweepStep& step) = 0;
  /// Waits a moment, and passes on what has come. Gives the step's result once it has ended.
  virtual std::optional<Result> advance(Observer& observer, PointKeeper& keeper) = 0;
};

}  // namespace kettle
