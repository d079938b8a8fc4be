#include <fmt/core.h>

#include "process/deadline.h"
#include "worker/diagnose/probes.h"

namespace kettle {
namespace {

Finding input_failure(const std::string& line, const std::string& what) {
  return {.code = "input-failure",
          .severity = Severity::Warning,
          .message = what,
          .fix =
              "handle such inputs, or fall back to a general kernel for them. Boards add cases, "
              "and entries are reviewed after a contest",
          .case_line = line};
}

Judgement call_on(Case& drawn, const ProbeContext& context) {
  drawn.bind(clone(drawn.tensors()));
  context.task.submission().call();
  context.timer.synchronize();
  return drawn.judge_last_call();
}

/// Null unless the task's generator makes it, and its own reference passes it.
std::unique_ptr<Case> make_if_legal(const ProbeContext& context, const std::string& line) {
  try {
    std::unique_ptr<Case> drawn = context.task.make_case(context.job.arguments_of(line));
    if (context.job.other_inputs.are_legal || !context.task.has_reference()) return drawn;
    const Outputs& expected = drawn->expected();
    if (!expected.empty() && drawn->judge(expected).passed()) return drawn;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): that is how a task says no.
  }
  return nullptr;
}

void try_stricter_checkers(const ProbeContext& context, const std::string& line) {
  const std::unique_ptr<Case> own = context.task.make_case(context.job.arguments_of(line));
  for (const auto& [data, drawn] : own->stricter_cases()) {
    Finding finding = input_failure(
        line, fmt::format("on {}, it fails the stricter checker that upstream has proposed. The "
                          "board does not test this today",
                          data));
    finding.needs_probes = true;
    context.report(record::Suspect{finding});
    const bool passed = call_on(*drawn, context).passed();
    context.report(record::Suspect{});
    if (passed) continue;
    context.report(record::Found{finding, bytes_in(drawn->tensors())});
    return;
  }
}

void try_line(const ProbeContext& context, const std::string& line) {
  const std::unique_ptr<Case> drawn = make_if_legal(context, line);
  if (!drawn) return;
  const auto failure = [&](const char* how) {
    return input_failure(
        line, fmt::format("it {} on a legal input. The board does not test this today", how));
  };
  context.report(record::Suspect{failure("raises or crashes")});
  const bool passed = call_on(*drawn, context).passed();
  context.report(record::Suspect{});
  if (!passed) context.report(record::Found{failure("is wrong"), bytes_in(drawn->tensors())});
}

}  // namespace

void try_other_inputs(const ProbeContext& context) {
  context.report(record::Activity{"trying the stricter checker"});
  for (const std::string& line : context.job.cases) try_stricter_checkers(context, line);

  const OtherInputs& others = context.job.other_inputs;
  const Stopwatch stopwatch;
  std::size_t tried = 0;
  for (; tried < others.cases.size() && stopwatch.seconds() < others.seconds; ++tried) {
    const std::string& line = others.cases[tried];
    context.report(record::Activity{fmt::format("trying '{}'", line)});
    context.if_memory_allows(fmt::format("the case '{}'", line), [&] { try_line(context, line); });
  }
  if (tried == others.cases.size()) return;
  context.report(record::Unchecked{
      fmt::format("{} of {} other shapes and distributions, after {:g} s of them",
                  others.cases.size() - tried, others.cases.size(), others.seconds)});
}

}  // namespace kettle
