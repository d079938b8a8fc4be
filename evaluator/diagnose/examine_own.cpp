// Probes on a board with its own checker. That gives a verdict, and at best lets Kettle overhear
// which tensors it compares.

#include <algorithm>

#include "diagnose/allocation_watch.h"
#include "diagnose/case_exam.h"
#include "diagnose/staleness.h"
#include "support/text.h"

namespace kettle {
namespace {

/// A task does not say which of its tensors are for output. Those that its generator leaves
/// uninitialised are, and those that it leaves zeroed may be.
class WatchedCase {
 public:
  WatchedCase(OwnTask& task, const Arguments& arguments, at::Device device) {
    {
      const AllocationWatch watch(
          device, [](const at::Tensor& tensor) { memory_of(tensor).fill_(huge_poison); });
      case_ = task.generate(arguments);
    }
    posed_ = {.inputs = case_->tensors(), .device = device, .accepts = [this](const Output&) {
                return case_->judge().verdict.passed();
              }};
    for (const at::Tensor& tensor : posed_.inputs) {
      const auto holds = [&](std::uint8_t fill) {
        return memory_of(tensor).eq(fill).all().item<bool>();
      };
      posed_.roles.push_back(holds(huge_poison) ? Role::Buffer
                             : holds(0)         ? Role::Zeroed
                                                : Role::Input);
    }
  }
  WatchedCase(const WatchedCase&) = delete;
  WatchedCase& operator=(const WatchedCase&) = delete;

  const Inputs& tensors() const { return posed_.inputs; }
  Judgement judge() const { return case_->judge(); }

  Trial call(Rig& rig, const Conditions& conditions) const {
    case_->pose();
    return rig.call(posed_, conditions);
  }

 private:
  std::unique_ptr<OwnCase> case_;
  Posed posed_;
};

std::optional<Finding> why_incomparable(const Compared& compared) {
  const auto& [received, expected, tolerance] = compared;
  if (received.sizes() != expected.sizes()) {
    return Finding{.code = "shape-mismatch",
                   .message = fmt::format("a result has shape {}, and the board expects shape {}",
                                          python_tuple(received.sizes().vec()),
                                          python_tuple(expected.sizes().vec())),
                   .fix = "return a tensor of shape " + python_tuple(expected.sizes().vec())};
  }
  if (received.device() == expected.device() || received.dim() == 0) return std::nullopt;
  return Finding{.code = "wrong-device",
                 .message = fmt::format("a result is on {}, and the board expects it on {}",
                                        received.device().str(), expected.device().str()),
                 .fix = "allocate it on the inputs' device"};
}

bool has_wrong_values(const Compared& compared) {
  try {
    return count_true(mismatch_mask(compared.received, compared.expected, compared.tolerance)) > 0;
  } catch (const c10::NotImplementedError&) {  // A dtype with no arithmetic.
    return false;
  }
}

/// Given one wrong output's judgements against new data and against old: whether it, or one of its
/// wrong tensors, is right for the old.
bool is_old_answer(const Judgement& as_fresh, const Judgement& as_old) {
  for (std::size_t i = 0; i < std::min(as_fresh.compared.size(), as_old.compared.size()); ++i) {
    const auto is_right = [i](const Judgement& judgement) {
      const auto& [received, expected, tolerance] = judgement.compared[i];
      return agree(received, expected, tolerance);
    };
    if (is_right(as_old) && !is_right(as_fresh)) return true;
  }
  return as_old.verdict.passed();
}

class OwnExamCase final : public ExamCase {
 public:
  OwnExamCase(Rig& rig, OwnTask& task, Arguments arguments, at::Device device)
      : rig_(rig), task_(task), arguments_(std::move(arguments)), device_(device) {}

  std::int64_t input_bytes() const override { return bytes_in(case_.tensors()); }

  Answer call(const Conditions& conditions) override {
    Answer answer = {.trial = case_.call(rig_, conditions)};
    const auto [verdict, comparisons] = case_.judge();
    answer.is_right = verdict.passed();
    answer.complaint = verdict.error;
    if (answer.is_right) return answer;

    if (const auto* other = std::get_if<NotATensor>(&answer.trial.output)) {
      answer.incomparable = {
          .code = "not-a-tensor",
          .message = fmt::format("custom_kernel returned a '{}', with no tensor", other->type),
          .fix = "return what the task's ref_kernel does"};
    }
    for (const Compared& compared : comparisons) {
      if (answer.incomparable || answer.compared) break;
      answer.incomparable = why_incomparable(compared);
      if (!answer.incomparable && has_wrong_values(compared)) answer.compared = compared;
    }
    return answer;
  }

  Symptoms symptoms_of(const Answer& wrong, const Circumstances& circumstances) override {
    if (wrong.compared) return observe(Mismatch(*wrong.compared), circumstances);
    if (circumstances.is_unrepeatable) return {.evident = describe_unrepeatable(circumstances)};
    return {.evident = Finding{.code = "unexplained",
                               .message = "the task's checker compares with no expected tensor, so "
                                          "no pattern can be tried. It says: " +
                                          wrong.complaint,
                               .fix = "read check_implementation in the task's reference.py"}};
  }

  std::optional<Finding> find_stale_result() override {
    Arguments reseeded = arguments_;
    advance_seed(reseeded, 1);
    const WatchedCase fresh(task_, reseeded, device_);
    const auto is_alike = [](const at::Tensor& a, const at::Tensor& b) {
      return a.nbytes() == b.nbytes();
    };
    if (!std::ranges::equal(fresh.tensors(), case_.tensors(), is_alike)) return std::nullopt;

    fresh.call(rig_, {.same_addresses = true});
    const Judgement as_fresh = fresh.judge();
    if (as_fresh.verdict.passed() || !is_old_answer(as_fresh, case_.judge())) return std::nullopt;
    fresh.call(rig_, {});
    return stale_result(fresh.judge().verdict.passed(), returns_old_answer);
  }

 private:
  Rig& rig_;
  OwnTask& task_;
  Arguments arguments_;
  at::Device device_;
  WatchedCase case_{task_, arguments_, device_};
};

}  // namespace

void examine_cases(const Probing& probing, OwnTask& task) {
  hold_exams(probing, [&](Rig& rig, const Arguments& arguments) {
    return std::make_unique<OwnExamCase>(rig, task, arguments, probing.device);
  });
}

}  // namespace kettle
