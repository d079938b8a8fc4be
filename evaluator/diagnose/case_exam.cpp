#include "diagnose/case_exam.h"

#include <algorithm>

#include <ATen/TensorOperators.h>

#include "diagnose/staleness.h"

namespace kettle {
namespace {

/// Larger results are not kept for recognising them in a later case.
constexpr std::int64_t max_remembered_elements = 1 << 20;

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
    return agree(a.compared->received, b.compared->received, a.compared->tolerance);
  }
  return a.complaint == b.complaint;
}

/// The calls on one case.
class CaseExam {
 public:
  CaseExam(ExamCase& posed, const RecordSink& report, std::string case_line)
      : case_(posed), report_(report), case_line_(std::move(case_line)) {}

  /// Returns the symptoms if the values are wrong. Everything else is reported as it is found.
  std::optional<Symptoms> run(std::vector<at::Tensor>& right_results) {
    first_ = call({});
    if (!is_comparable_) return std::nullopt;
    if (auto warning = case_.find_unusual_dtype(first_)) report(*warning);
    const bool is_right = first_.is_right;
    const at::Tensor result = first_.trial.tensor();
    const auto is_first = [&](const at::Tensor& earlier) { return same_bits(earlier, result); };
    if (!is_right && std::ranges::any_of(right_results, is_first)) {
      report(stale_result("it returns the answer for an earlier case"));
      return std::nullopt;
    }

    const Answer second = call({});
    if (!is_comparable_) return std::nullopt;
    if (is_different_and_wrong(second) || is_right != second.is_right) {
      return case_.symptoms_of(is_right ? second : first_,
                               {.is_unrepeatable = true, .first_call_was_right = is_right});
    }
    const Circumstances circumstances = {.unwritten = try_poisons()};
    if (!is_comparable_ || is_poisoned_) return std::nullopt;
    if (racy_answer_) return case_.symptoms_of(*racy_answer_, {.is_unrepeatable = true});
    if (!is_right) return case_.symptoms_of(first_, circumstances);

    if (result.numel() <= max_remembered_elements) right_results.push_back(result);
    probe_right_kernel();
    return std::nullopt;
  }

 private:
  void report(Finding finding) const {
    finding.case_line = case_line_;
    report_(record::Found{std::move(finding), case_.input_bytes()});
  }

  /// Reports what any call can show, whatever it was made for.
  Answer call(const Conditions& conditions) {
    Answer answer = case_.call(conditions);
    const Trial& trial = answer.trial;
    if (answer.incomparable) {
      is_comparable_ = false;
      report(*answer.incomparable);
    }
    if (trial.overrun) {
      report({.code = "out-of-bounds-write",
              .message = "it writes " + *trial.overrun,
              .fix = "mask the stores of the last tile. On the board they land in another tensor"});
    }
    if (trial.modified_input) {
      report({.code = "input-modified",
              .severity = Severity::Warning,
              .message = fmt::format("it overwrites {}, so the benchmark phase, which does not "
                                     "restore its inputs, times it on other data",
                                     *trial.modified_input),
              .fix = "write to the output buffer, or to scratch memory"});
    }
    if (trial.finished_late) {
      report(unjoined_work("the result is still being written after the board stops its clock"));
    }
    const at::Tensor first = first_.trial.tensor();
    varies_ |= first.defined() && !same_bits(first, trial.tensor());
    return answer;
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
    if (auto stale = case_.find_stale_result()) report(*stale);
  }

  ExamCase& case_;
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

void hold_exams(const Probing& probing, const MakeExamCase& make_case) {
  Rig rig(probing.submission, probing.timer);
  std::vector<at::Tensor> right_results;
  std::vector<Symptoms> failures;
  std::vector<std::pair<std::string, std::int64_t>> failed_cases;
  for (const std::string& line : probing.job.cases) {
    probing.report(record::Activity{fmt::format("probing '{}'", line)});
    try {
      const auto posed = make_case(rig, probing.job.arguments_of(line));
      if (auto symptoms = CaseExam(*posed, probing.report, line).run(right_results)) {
        failures.push_back(std::move(*symptoms));
        failed_cases.emplace_back(line, posed->input_bytes());
      }
    } catch (const c10::OutOfMemoryError&) {
      probing.report(record::Suspect{});
      probing.report(record::Unchecked{fmt::format("probes on '{}': out of GPU memory", line)});
    }
  }

  Findings causes = judge_causes(failures);
  for (std::size_t i = 0; i < causes.size(); ++i) {
    causes[i].case_line = failed_cases[i].first;
    probing.report(record::Found{causes[i], failed_cases[i].second});
  }
}

}  // namespace kettle
