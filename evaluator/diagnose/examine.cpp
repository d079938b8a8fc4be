// Probes on a built-in board, whose reference can be asked anything.

#include "diagnose/case_exam.h"
#include "diagnose/returned.h"
#include "diagnose/staleness.h"

namespace kettle {
namespace {

class BuiltInCase final : public ExamCase {
 public:
  BuiltInCase(Rig& rig, Problem problem) : rig_(rig), problem_(std::move(problem)) {}

  std::int64_t input_bytes() const override { return problem_.input_bytes(); }

  Answer call(const Conditions& conditions) override {
    Trial trial = rig_.call(problem_, conditions);
    return {.trial = trial,
            .is_right = problem_.accepts(trial.output),
            .incomparable = why_incomparable(trial.output, problem_),
            .compared = Compared{trial.tensor(), problem_.expected(), problem_.tolerance()}};
  }

  std::optional<Finding> find_unusual_dtype(const Answer& answer) const override {
    return unusual_dtype(answer.trial.tensor(), problem_);
  }

  Symptoms symptoms_of(const Answer& wrong, const Circumstances& circumstances) override {
    const at::Tensor result = wrong.trial.tensor();
    const auto rerun = [&](const Problem& other) {
      const at::Tensor again = rig_.call(other).tensor();
      if (!again.defined() || again.numel() != result.numel()) return at::Tensor();
      return again.to(other.device(), at::kDouble).reshape_as(other.expected());
    };
    const Compared compared = {result, problem_.expected(), problem_.tolerance()};
    return observe(Mismatch(compared, &problem_, rerun), circumstances);
  }

  std::optional<Finding> find_stale_result() override {
    return kettle::find_stale_result(rig_, problem_);
  }

 private:
  Rig& rig_;
  Problem problem_;
};

}  // namespace

void examine_cases(const Probing& probing, const Task& task) {
  hold_exams(probing, [&](Rig& rig, const Arguments& arguments) {
    return std::make_unique<BuiltInCase>(rig,
                                         Problem(task, task.validate(arguments), probing.device));
  });
}

}  // namespace kettle
