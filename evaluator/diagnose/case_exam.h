#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "diagnose/patterns.h"
#include "diagnose/probes.h"
#include "diagnose/rig.h"

namespace kettle {

/// One call, and what the board's checker makes of it.
struct Answer {
  Trial trial;
  bool is_right = false;
  /// Why its values cannot be looked at.
  std::optional<Finding> incomparable;
  /// The comparison that a wrong result fails. Unset where the checker shows none.
  std::optional<Compared> compared;
  /// The checker's own words, for where that is unset.
  std::string complaint;
};

/// One case, of a built-in task or of one with its own checker.
class ExamCase {
 public:
  virtual ~ExamCase() = default;

  virtual std::int64_t input_bytes() const = 0;
  virtual Answer call(const Conditions& conditions) = 0;

  virtual std::optional<Finding> find_unusual_dtype(const Answer& /*answer*/) const { return {}; }
  virtual Symptoms symptoms_of(const Answer& wrong, const Circumstances& circumstances) = 0;

  /// Puts new data where the last call had its inputs, and then somewhere else.
  virtual std::optional<Finding> find_stale_result() = 0;
};

using MakeExamCase = std::function<std::unique_ptr<ExamCase>(Rig&, const Arguments&)>;

/// See `examine_cases`.
void hold_exams(const Probing& probing, const MakeExamCase& make_case);

}  // namespace kettle
