#include "driver/workers/timing_worker.h"

namespace kettle {

TimingWorker::~TimingWorker() {
  // Waiting for CUDA to clean up after each in turn would take seconds. Its keeper ends it.
  if (worker_.process && worker_.is_warm) worker_.process->release();
}

void TimingWorker::finish_tests(double timeout_seconds) {
  for (const std::string& line : tests_) {
    if (!finish_case(line, Phase::Test, timeout_seconds)) return;
  }
  finish_case("", Phase::Test, timeout_seconds);
}

std::optional<record::CaseEnded> TimingWorker::take(const Turn& turn, double timeout_seconds) {
  if (!failure_.outcome.passed()) return std::nullopt;
  worker_.process->send(encode(turn));
  return finish_case(turn.case_line, turn.phase, timeout_seconds);
}

std::optional<record::CaseEnded> TimingWorker::finish_case(const std::string& line, Phase phase,
                                                           double timeout_seconds) {
  Child& process = *worker_.process;
  const std::string place = line.empty() ? "between cases" : fmt::format("on case '{}'", line);
  const Deadline deadline(timeout_seconds);
  JobEnd end;
  while (!end.is_over()) {
    const auto text = process.read_line(deadline);
    if (!text) break;
    const std::optional<Record> record = decode_record(*text);
    if (const auto* ended = record ? std::get_if<record::CaseEnded>(&*record) : nullptr) {
      if (ended->verdict.passed()) return *ended;
      const Outcome wrong = {ExitCode::WrongResult, place + ": " + ended->verdict.error};
      failure_ = {wrong, line, phase};
      process.stop();
      return std::nullopt;
    }
    end.note(record);
    files_read_.merge(end.files_read);
  }
  end.ending = process.wait(Deadline(0));
  needs_cold_start_ = end.needs_cold_start;
  Outcome outcome = end.outcome(place, timeout_seconds);
  if (outcome.passed()) outcome = {ExitCode::Error, place + ": the worker left early"};
  if (outcome.code == ExitCode::Interrupted) throw UserError(outcome.code, "interrupted");
  failure_ = {outcome, line, phase, end.done && end.done->checker_raised,
              recorded_exit_code(end.ending)};
  return std::nullopt;
}

}  // namespace kettle
