#pragma once

#include <string>

#include "result/result.h"

namespace kettle {

/// Hears of an evaluation as it goes.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The board, device and engine are settled.
  virtual void on_start(const Result& result) = 0;
  /// The cases from here on are the secret run's.
  virtual void on_secret_run(std::int64_t seed) = 0;
  virtual void on_notice(const std::string& text) = 0;
  /// What is going on now. Each replaces the last.
  virtual void on_status(const std::string& text) = 0;
  virtual void on_case(Phase phase, const CaseResult& result) = 0;
  /// The verdict is settled, and its cause is now looked for.
  virtual void on_explaining(const Outcome& outcome) = 0;
  /// How many of a sweep's points have been screened.
  virtual void on_points(std::size_t done, std::size_t total) = 0;
};

}  // namespace kettle
