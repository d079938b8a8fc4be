// The calls that are made on each case, and what they show.

#include <algorithm>

#include <ATen/TensorOperators.h>

#include "worker/diagnose/patterns.h"
#include "worker/diagnose/probes.h"
#include "worker/diagnose/returned.h"
#include "worker/diagnose/staleness.h"

namespace kettle {
namespace {

/// Larger results are not kept for recognising them in a later case.
constexpr std::int64_t max_remembered_elements = 1 << 20;

/// One call, and what the board's checker makes of it.
struct Answer {
  GuardedCall call;
  bool is_right = false;
  /// Why its values cannot be looked at.
  std::optional<Finding> incomparable;
  /// The comparison that a wrong result fails, or a right one's only. Unset if there is none.
  std::optional<ComparedOutput> compared;
  /// The checker's own words, for where that is unset.
  std::string complaint;
};

bool has_wrong_values(const ComparedOutput& compared) {
  try {
    return count_true(mismatch_mask(compared.received, compared.expected, compared.tolerance)) > 0;
  } catch (const c10::NotImplementedError&) {  // A dtype with no arithmetic.
    return false;
  }
}

Answer judge_call(const GuardedCall& call, const ProbeInput& input) {
  const Judgement judgement = input->judge(call.output);
  Answer answer = {call, judgement.passed()};
  answer.complaint = judgement.verdict.value_or(Verdict()).error;
  if (answer.is_right) {
    if (judgement.compared.size() == 1) answer.compared = judgement.compared.front();
    return answer;
  }
  if (const auto* other = std::get_if<NotATensor>(&call.output))
    answer.incomparable = not_a_tensor(*other, input);
  for (const ComparedOutput& compared : judgement.compared) {
    if (answer.incomparable || answer.compared) break;
    answer.incomparable = why_incomparable(compared, input);
    if (!answer.incomparable && has_wrong_values(compared)) answer.compared = compared;
  }
  return answer;
}

Finding uninitialised_read(const std::string& effect) {
  return {.code = "reads-uninitialised-output",
          .message = effect + " what the output buffer, or a tensor that it allocates, held before",
          .fix =
              "zero it first, or overwrite it instead of adding to it. On the board it holds "
              "whatever was last freed"};
}

Finding out_of_bounds_read(const std::string& effect) {
  return {.code = "out-of-bounds-read",
          .message = effect + " the memory next to its tensors",
          .fix = "mask the loads of the last tile, and give masked lanes a neutral value"};
}

Finding unjoined_work(const std::string& message) {
  return {.code = "unjoined-work",
          .message = message,
          .fix =
              "do all the work on the default queue and thread. Time that escapes the board's "
              "clock gets a submission disqualified"};
}

/// Where a result's bytes are all `fill`. Undefined if the checker has shown no result.
at::Tensor holds_fill(const Answer& answer, std::uint8_t fill) {
  if (!answer.compared) return {};
  const at::Tensor& result = answer.compared->received;
  return bytes_of(result).view({-1, result.element_size()}).eq(fill).all(1);
}

/// Whether the board could not tell them apart.
bool are_alike(const Answer& a, const Answer& b) {
  if (a.compared && b.compared) {
    return ComparedOutput{a.compared->received, b.compared->received, a.compared->tolerance}
        .agrees();
  }
  return a.complaint == b.complaint;
}

class CaseProbes {
 public:
  CaseProbes(const ProbeInput& input, GuardedCaller& caller, const RecordSink& report,
             std::string case_line)
      : input_(input), caller_(caller), report_(report), case_line_(std::move(case_line)) {}

  /// Returns the symptoms if the values are wrong. Everything else is reported as it is found.
  std::optional<Symptoms> run(std::vector<at::Tensor>& right_results) {
    first_ = call({});
    if (!is_comparable_) return std::nullopt;
    if (auto warning = unusual_dtype(first_.call.tensor(), input_)) report(*warning);
    const bool is_right = first_.is_right;
    const at::Tensor result = first_.call.tensor();
    const auto is_first = [&](const at::Tensor& earlier) { return same_bits(earlier, result); };
    if (!is_right && std::ranges::any_of(right_results, is_first)) {
      report(stale_result("it returns the answer for an earlier case"));
      return std::nullopt;
    }

    const Answer second = call({});
    if (!is_comparable_) return std::nullopt;
    if (is_different_and_wrong(second) || is_right != second.is_right) {
      return symptoms_of(is_right ? second : first_,
                         {.is_unrepeatable = true, .first_call_was_right = is_right});
    }
    const OtherCalls other_calls = {.unwritten = try_poisons()};
    if (!is_comparable_ || is_poisoned_) return std::nullopt;
    if (racy_answer_) return symptoms_of(*racy_answer_, {.is_unrepeatable = true});
    if (!is_right) return symptoms_of(first_, other_calls);

    if (result.numel() <= max_remembered_elements) right_results.push_back(result);
    probe_right_kernel();
    return std::nullopt;
  }

 private:
  void report(Finding finding) const {
    finding.case_line = case_line_;
    report_(record::Found{std::move(finding), bytes_in(input_->tensors())});
  }

  /// Reports what any call can show, whatever it was made for.
  Answer call(const Conditions& conditions) {
    Answer answer = judge_call(caller_.call(input_, conditions), input_);
    const GuardedCall& made = answer.call;
    if (answer.incomparable) {
      is_comparable_ = false;
      report(*answer.incomparable);
    }
    if (made.overrun) {
      report({.code = "out-of-bounds-write",
              .message = "it writes " + *made.overrun,
              .fix = "mask the stores of the last tile. On the board they land in another tensor"});
    }
    if (made.modified_input) {
      report({.code = "input-modified",
              .severity = Severity::Warning,
              .message = fmt::format("it overwrites {}, so the benchmark phase, which does not "
                                     "restore its inputs, times it on other data",
                                     *made.modified_input),
              .fix = "write to the output buffer, or to scratch memory"});
    }
    if (made.finished_late) {
      report(unjoined_work("the result is still being written after the board stops its clock"));
    }
    const at::Tensor first = first_.call.tensor();
    varies_ |= first.defined() && !same_bits(first, made.tensor());
    return answer;
  }

  Symptoms symptoms_of(const Answer& wrong, const OtherCalls& other_calls) const {
    if (wrong.compared) return observe(Mismatch(*wrong.compared, input_, caller_), other_calls);
    if (other_calls.is_unrepeatable) return {.evident = describe_unrepeatable(other_calls)};
    return {.evident = Finding{.code = "unexplained",
                               .message = "the task's checker compares with no expected tensor, so "
                                          "no pattern can be tried. It says: " +
                                          wrong.complaint,
                               .fix = "read check_implementation in the task's reference.py"}};
  }

  bool is_different_and_wrong(const Answer& answer) const {
    return !answer.is_right && !are_alike(answer, first_);
  }

  /// Returns the elements that no call wrote, if those make the result wrong.
  at::Tensor try_poisons() {
    Finding suspicion = uninitialised_read("it crashes or hangs depending on");
    suspicion.case_line = case_line_;
    report_(record::Suspect{suspicion});
    at::Tensor unwritten = first_.is_right ? at::Tensor() : holds_fill(first_, 0);
    std::optional<std::uint8_t> harmful;
    for (const std::uint8_t poison : {nan_poison, huge_poison}) {
      const Answer answer = call({poison, poison});
      if (!is_comparable_) break;
      if (unwritten.defined()) {
        const at::Tensor kept = holds_fill(answer, poison);
        unwritten =
            kept.defined() && kept.is_same_size(unwritten) ? unwritten & kept : at::Tensor();
      }
      if (!harmful && is_different_and_wrong(answer)) {
        harmful = poison;
        racy_answer_ = answer;
      }
    }
    const bool has_gaps = is_comparable_ && unwritten.defined() && unwritten.any().item<bool>();
    if (has_gaps) {
      racy_answer_.reset();
    } else if (harmful && is_comparable_) {
      blame(*harmful);
    }
    report_(record::Suspect{});
    return has_gaps ? unwritten : at::Tensor();
  }

  /// Finds which memory the poison acted through. If neither, that wrong result was chance.
  void blame(std::uint8_t poison) {
    is_poisoned_ = true;
    if (is_different_and_wrong(call({.buffer_fill = poison}))) {
      report(uninitialised_read("the result depends on"));
    } else if (is_different_and_wrong(call({.guard_fill = poison}))) {
      report(out_of_bounds_read("the result depends on"));
    } else {
      is_poisoned_ = false;
    }
  }

  void probe_right_kernel() {
    const auto fails_when = [&](const Conditions& conditions) {
      return !call(conditions).is_right;
    };
    if (fails_when({.stalled = true}) && fails_when({.stalled = true}) && !fails_when({})) {
      report(
          unjoined_work("some of its work starts without waiting for the default queue, and so "
                        "before the board starts its clock"));
    } else if (varies_) {
      report({.code = "nondeterministic",
              .severity = Severity::Warning,
              .message = "calls on the same inputs give results that differ",
              .fix = "floating-point atomics do this harmlessly, given margin. Without them, look "
                     "for a race"});
    }
    if (auto stale = find_stale_result(caller_, input_)) report(*stale);
  }

  const ProbeInput& input_;
  GuardedCaller& caller_;
  const RecordSink& report_;
  std::string case_line_;

  Answer first_;
  /// A wrong result that came under poison, and is put down to a race unless `is_poisoned_`.
  std::optional<Answer> racy_answer_;
  bool is_comparable_ = true;
  bool is_poisoned_ = false;
  bool varies_ = false;
};

}  // namespace

void probe_cases(const ProbeContext& context) {
  GuardedCaller caller(context.task.submission(), context.timer);
  std::vector<at::Tensor> right_results;
  std::vector<Symptoms> failures;
  std::vector<std::pair<std::string, std::int64_t>> failed_cases;
  for (const std::string& line : context.job.cases) {
    context.report(record::Activity{fmt::format("probing '{}'", line)});
    try {
      const ProbeInput input(context.task, context.job.arguments_of(line), context.device);
      if (auto symptoms = CaseProbes(input, caller, context.report, line).run(right_results)) {
        failures.push_back(std::move(*symptoms));
        failed_cases.emplace_back(line, bytes_in(input->tensors()));
      }
    } catch (const c10::OutOfMemoryError&) {
      context.report(record::Suspect{});
      context.report(record::Unchecked{fmt::format("probes on '{}': out of GPU memory", line)});
    }
  }

  Findings causes = judge_causes(failures);
  for (std::size_t i = 0; i < causes.size(); ++i) {
    causes[i].case_line = failed_cases[i].first;
    context.report(record::Found{causes[i], failed_cases[i].second});
  }
}

}  // namespace kettle
