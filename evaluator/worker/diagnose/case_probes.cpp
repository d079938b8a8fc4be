// The calls that are made on each case, and what they show.

#include <algorithm>

#include "worker/diagnose/gaps.h"
#include "worker/diagnose/patterns.h"
#include "worker/diagnose/probes.h"
#include "worker/diagnose/repeats.h"
#include "worker/diagnose/returned.h"
#include "worker/diagnose/staleness.h"

namespace kettle {
namespace {

/// Larger results are not kept for recognising them in a later case.
constexpr std::int64_t max_remembered_bytes = 4 << 20;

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

class CaseProbes {
 public:
  CaseProbes(const ProbeContext& context, ProbeInput& input, GuardedCaller& caller,
             std::string case_line)
      : context_(context), input_(input), caller_(caller), case_line_(std::move(case_line)) {}

  /// Returns the symptoms if the values are wrong. Everything else is reported as it is found.
  std::optional<Symptoms> run(std::vector<Outputs>& right_results) {
    GuardedCall made = caller_.call(input_);
    if (input_.find_buffers_among(made.returned_arguments)) made = caller_.call(input_);
    first_ = noted(std::move(made));
    if (!is_comparable_) return std::nullopt;
    report_any(unusual_dtype(first_, input_));
    const bool is_right = first_.is_right;
    const auto is_first = [&](const Outputs& earlier) {
      return same_bits(earlier, first_.outputs);
    };
    if (!is_right && std::ranges::any_of(right_results, is_first)) {
      report(stale_result("it returns the answer for an earlier case"));
      return std::nullopt;
    }

    const GuardedCall second = call({});
    if (!is_comparable_) return std::nullopt;
    if (is_different_and_wrong(second) || is_right != second.is_right) {
      return symptoms_of(is_right ? second : first_, {.is_unrepeatable = true});
    }
    const Outputs unwritten = try_poisons();
    if (!is_comparable_ || is_poisoned_) return std::nullopt;
    if (!unwritten.empty()) return symptoms_of(harmed_.value_or(first_), {.unwritten = unwritten});
    if (harmed_) return symptoms_of(*harmed_, {.is_unrepeatable = true});
    if (!is_right) return symptoms_of(first_, {.unwritten = find_gaps_in_zeroed_output()});

    if (bytes_in(first_.outputs) <= max_remembered_bytes) right_results.push_back(first_.outputs);
    probe_right_kernel();
    return std::nullopt;
  }

 private:
  void report(Finding finding, std::string if_passes_alone = {}) const {
    finding.case_line = case_line_;
    context_.report(
        record::Found{std::move(finding), bytes_in(input_->tensors()), std::move(if_passes_alone)});
  }

  void report_any(const std::optional<Finding>& finding) const {
    if (finding) report(*finding);
  }

  GuardedCall call(const Conditions& conditions) { return noted(caller_.call(input_, conditions)); }

  /// Reports what any call can show, whatever it was made for.
  GuardedCall noted(GuardedCall made) {
    if (auto finding = find_wrong_form(made, input_)) {
      is_comparable_ = false;
      finding->needs_probes = first_.is_right;
      report(*finding);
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
    varies_ |= !first_.outputs.empty() && !same_bits(first_.outputs, made.outputs);
    return made;
  }

  Symptoms symptoms_of(const GuardedCall& wrong, OtherCalls other_calls) const {
    other_calls.first_call_was_right = first_.is_right;
    return observe(wrong, input_, caller_, other_calls);
  }

  bool is_different_and_wrong(const GuardedCall& made) const {
    return !made.is_right && !are_alike(made, first_);
  }

  /// Returns the elements that no call wrote, if those can make the result wrong.
  Outputs try_poisons() {
    Finding suspicion = uninitialised_read("it crashes or hangs depending on");
    suspicion.case_line = case_line_;
    context_.report(record::Suspect{suspicion});
    Gaps gaps(first_);
    std::optional<std::uint8_t> harmful;
    for (const std::uint8_t poison : {nan_poison, huge_poison}) {
      const GuardedCall made = call({poison, poison});
      if (!is_comparable_) break;
      gaps.narrow_to(made, poison);
      if (!harmful && is_different_and_wrong(made)) {
        harmful = poison;
        harmed_ = made;
      }
    }
    const bool can_be_wrong = is_comparable_ && (harmful || !first_.is_right);
    Outputs unwritten = can_be_wrong ? gaps.found() : Outputs();
    if (unwritten.empty() && harmful && is_comparable_) blame(*harmful);
    context_.report(record::Suspect{});
    return unwritten;
  }

  Outputs find_gaps_in_zeroed_output() {
    const auto is_zeroed = [&](std::size_t index) { return input_.roles()[index] == Role::Zeroed; };
    if (std::ranges::none_of(first_.returned_arguments, is_zeroed)) return {};
    Gaps gaps(first_);
    for (const std::uint8_t poison : {nan_poison, huge_poison}) {
      gaps.narrow_to(caller_.call(input_, {.zeroed_fill = poison}), poison);
    }
    return gaps.found();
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
    const Dialect& dialect = context_.job.dialect;
    if (const auto stale = find_stale_result(caller_, input_)) {
      report(stale->finding,
             stale->is_proven ? "" : case_as_run(case_line_, dialect.cases, std::nullopt, 1));
      return;
    }
    Submission& submission = context_.task.submission();
    report_any(find_reused_output(submission, context_.timer, input_,
                                  dialect.batch.size_for(input_.arguments())));
    report_any(find_remembered_result(submission, context_.timer, input_));
  }

  const ProbeContext& context_;
  ProbeInput& input_;
  GuardedCaller& caller_;
  std::string case_line_;

  GuardedCall first_;
  /// A wrong result that came under poison. Without gaps or `is_poisoned_`, it is a race's.
  std::optional<GuardedCall> harmed_;
  bool is_comparable_ = true;
  bool is_poisoned_ = false;
  bool varies_ = false;
};

struct FailedCase {
  std::string line;
  std::int64_t bytes = 0;
};

void report_causes(const std::vector<Symptoms>& failures, const std::vector<FailedCase>& cases,
                   const RecordSink& report) {
  Findings causes = judge_causes(failures);
  const auto is_named = [](const Finding& cause) { return cause.code != "unexplained"; };
  const bool is_any_named = std::ranges::any_of(causes, is_named);
  for (std::size_t i = 0; i < causes.size(); ++i) {
    Finding& cause = causes[i];
    if (is_any_named && !is_named(cause)) continue;  // It is most likely the same fault.
    cause.case_line = cases[i].line;
    if (judge_causes({&failures[i], 1}).front().code != cause.code) {
      for (const FailedCase& other : cases) cause.replay_cases.push_back(other.line);
    }
    report(record::Found{cause, cases[i].bytes});
  }
}

}  // namespace

void probe_cases(const ProbeContext& context) {
  GuardedCaller caller(context.task.submission(), context.timer);
  std::vector<Outputs> right_results;
  std::vector<Symptoms> failures;
  std::vector<FailedCase> failed_cases;
  for (const std::string& line : context.job.cases) {
    context.report(record::Activity{fmt::format("probing '{}'", line)});
    context.if_memory_allows(fmt::format("probes on '{}'", line), [&] {
      ProbeInput input(context.task, context.job.arguments_of(line), context.device);
      if (auto symptoms = CaseProbes(context, input, caller, line).run(right_results)) {
        failures.push_back(std::move(*symptoms));
        failed_cases.push_back({line, bytes_in(input->tensors())});
      }
    });
  }
  report_causes(failures, failed_cases, context.report);
}

}  // namespace kettle
