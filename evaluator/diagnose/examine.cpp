#include <algorithm>

#include <ATen/TensorOperators.h>

#include "diagnose/patterns.h"
#include "diagnose/probes.h"
#include "diagnose/returned.h"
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

/// Where a result's bytes are all `fill`.
at::Tensor holds_fill(const at::Tensor& result, std::uint8_t fill) {
  return bytes_of(result).view({-1, result.element_size()}).eq(fill).all(1);
}

/// The calls on one case.
class CaseExam {
 public:
  CaseExam(Rig& rig, const Problem& problem, const RecordSink& report, std::string case_line)
      : rig_(rig), problem_(problem), report_(report), case_line_(std::move(case_line)) {}

  /// Returns the symptoms if the values are wrong. Everything else is reported as it is found.
  std::optional<Symptoms> run(std::vector<at::Tensor>& right_results) {
    first_ = call({}).tensor();
    if (!is_comparable_) return std::nullopt;
    if (auto warning = unusual_dtype(first_, problem_)) report(*warning);
    const bool is_right = problem_.accepts(first_);
    const auto is_first = [&](const at::Tensor& earlier) { return same_bits(earlier, first_); };
    if (!is_right && std::ranges::any_of(right_results, is_first)) {
      report(stale_result("it returns the answer for an earlier case"));
      return std::nullopt;
    }

    const at::Tensor second = call({}).tensor();
    if (!is_comparable_) return std::nullopt;
    if (is_different_and_wrong(second) || is_right != problem_.accepts(second)) {
      return symptoms_of(is_right ? second : first_,
                         {.is_unrepeatable = true, .first_call_was_right = is_right});
    }
    const Circumstances circumstances = {.unwritten = try_poisons(is_right)};
    if (!is_comparable_ || is_poisoned_) return std::nullopt;
    if (racy_result_.defined()) return symptoms_of(racy_result_, {.is_unrepeatable = true});
    if (!is_right) return symptoms_of(first_, circumstances);

    if (first_.numel() <= max_remembered_elements) right_results.push_back(first_);
    probe_right_kernel();
    return std::nullopt;
  }

 private:
  void report(Finding finding) const {
    finding.case_line = case_line_;
    report_(record::Found{std::move(finding), problem_.input_bytes()});
  }

  /// Reports what any call can show, whatever it was made for.
  Trial call(const Conditions& conditions) {
    Trial trial = rig_.call(problem_, conditions);
    if (auto reason = why_incomparable(trial.output, problem_)) {
      is_comparable_ = false;
      report(*reason);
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
    varies_ |= first_.defined() && !same_bits(first_, trial.tensor());
    return trial;
  }

  bool is_different_and_wrong(const Output& output) const {
    return !problem_.accepts(output) && !problem_.agree(output, first_);
  }

  /// Returns the elements that no call wrote, if those make the result wrong.
  at::Tensor try_poisons(bool is_right) {
    Finding suspicion = uninitialised_read("it crashes or hangs depending on");
    suspicion.case_line = case_line_;
    report_(record::Suspect{suspicion});
    at::Tensor unwritten = holds_fill(first_, 0);
    std::optional<std::uint8_t> harmful;
    for (const std::uint8_t poison : {nan_poison, huge_poison}) {
      const at::Tensor result = call({poison, poison}).tensor();
      if (!is_comparable_ || result.numel() != first_.numel()) break;
      unwritten &= holds_fill(result, poison);
      if (!harmful && is_different_and_wrong(result)) {
        harmful = poison;
        racy_result_ = result;
      }
    }
    const bool has_gaps = !is_right && is_comparable_ && unwritten.any().item<bool>();
    if (has_gaps) {
      racy_result_.reset();
    } else if (harmful && is_comparable_) {
      blame(*harmful);
    }
    report_(record::Suspect{});
    return has_gaps ? unwritten : at::Tensor();
  }

  /// Finds which memory the poison acted through. If neither, that wrong result was chance.
  void blame(std::uint8_t poison) {
    is_poisoned_ = true;
    if (is_different_and_wrong(call({.buffer_fill = poison}).output)) {
      report(uninitialised_read("the result depends on"));
    } else if (is_different_and_wrong(call({.guard_fill = poison}).output)) {
      report(out_of_bounds_read("the result depends on"));
    } else {
      is_poisoned_ = false;
    }
  }

  void probe_right_kernel() {
    const auto fails_when = [&](const Conditions& conditions) {
      return !problem_.accepts(call(conditions).output);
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
    if (auto stale = find_stale_result(rig_, problem_)) report(*stale);
  }

  Symptoms symptoms_of(const at::Tensor& result, const Circumstances& circumstances) const {
    const auto rerun = [&](const Problem& other) {
      const at::Tensor again = rig_.call(other).tensor();
      if (!again.defined() || again.numel() != result.numel()) return at::Tensor();
      return again.to(other.device(), at::kDouble).reshape_as(other.expected());
    };
    return observe(Mismatch(problem_, result, rerun), circumstances);
  }

  Rig& rig_;
  const Problem& problem_;
  const RecordSink& report_;
  std::string case_line_;

  at::Tensor first_;
  /// A wrong result that came under poison, and is put down to a race unless `is_poisoned_`.
  at::Tensor racy_result_;
  bool is_comparable_ = true;
  bool is_poisoned_ = false;
  bool varies_ = false;
};

}  // namespace

void examine_cases(const Probing& probing, const std::vector<std::string>& cases) {
  Rig rig(probing.submission, probing.timer);
  std::vector<at::Tensor> right_results;
  std::vector<Symptoms> failures;
  std::vector<std::pair<std::string, std::int64_t>> failed_cases;
  for (const std::string& line : cases) {
    probing.report(record::Activity{fmt::format("probing '{}'", line)});
    try {
      const Problem problem(probing.task, probing.task.validate(parse_case(line)), probing.device);
      if (auto symptoms = CaseExam(rig, problem, probing.report, line).run(right_results)) {
        failures.push_back(std::move(*symptoms));
        failed_cases.emplace_back(line, problem.input_bytes());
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
