#include "driver/workers/follow.h"

#include <csignal>
#include <utility>

namespace kettle {
namespace {

/// A job's timeout, which stands still during work that the board would not do.
class JobClock {
 public:
  explicit JobClock(const WaitLimits& limits) : limits_(limits) {}

  Deadline deadline() const {
    return Deadline(limits_.timeout_seconds - (is_stopped_ ? 0 : used_));
  }

  void note(const std::optional<Record>& record) {
    const double passed = std::exchange(since_record_, {}).seconds();
    used_ = limits_.is_for_each_step ? 0 : used_ + (is_stopped_ ? 0 : passed);
    const auto* compiling = record ? std::get_if<record::Compiling>(&*record) : nullptr;
    if (compiling) is_stopped_ = compiling->is_extra;
  }

 private:
  WaitLimits limits_;
  Stopwatch since_record_;
  double used_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

void JobEnd::note(const std::optional<Record>& record) {
  if (!record) {
    garbled = true;
  } else if (const auto* request = std::get_if<record::NeedsColdStart>(&*record)) {
    needs_cold_start = request->variable;
  } else if (const auto* read = std::get_if<record::FilesRead>(&*record)) {
    files_read.insert(read->files.begin(), read->files.end());
  } else if (const auto* last = std::get_if<record::Done>(&*record)) {
    done = *last;
  }
}

Outcome JobEnd::outcome(const std::string& place, double timeout_seconds) const {
  if (garbled) return {ExitCode::Error, place + ": the submission wrote to Kettle's channel"};
  if (!done) return unfinished(ending, place, timeout_seconds);
  if (done->code == ExitCode::Pass || done->code == ExitCode::NotRun) {
    return {done->code, done->message};
  }
  return {done->code, place + ": " + done->message};
}

JobEnd follow(Child& worker, const WaitLimits& limits, Observer& observer,
              const std::function<bool(const Record&)>& accept) {
  const Stopwatch stopwatch;
  JobClock clock(limits);
  JobEnd end;
  while (!end.is_over()) {
    const auto line = worker.read_line(clock.deadline());
    if (!line) break;
    const auto record = decode_record(*line);
    clock.note(record);
    const auto* notice = record ? std::get_if<record::Notice>(&*record) : nullptr;
    if (notice) observer.on_notice(notice->text);
    const bool is_in_order =
        record && (notice || std::holds_alternative<record::NeedsColdStart>(*record) ||
                   std::holds_alternative<record::FilesRead>(*record) || accept(*record));
    end.note(is_in_order ? record : std::nullopt);
  }
  end.seconds = stopwatch.seconds();

  const bool is_clean = end.done && end.done->code == ExitCode::Pass && !end.done->left_processes;
  if (limits.may_leave_early && is_clean) worker.release();
  end.ending = worker.wait(Deadline(0));
  return end;
}

Outcome unfinished(const ExitStatus& ending, const std::string& place, double timeout_seconds) {
  switch (ending.kind) {
    case ExitStatus::Kind::Interrupted: return {ExitCode::Interrupted, place + ": interrupted"};
    case ExitStatus::Kind::TimedOut:
      return {ExitCode::Timeout, fmt::format("{}: timed out after {:g} s", place, timeout_seconds)};
    default:
      return {ExitCode::Error,
              fmt::format("{}: the submission's process {}{}", place, ending.describe(),
                          ending.code == -SIGKILL ? ", perhaps for running out of memory" : "")};
  }
}

int recorded_exit_code(const ExitStatus& ending) {
  return ending.kind == ExitStatus::Kind::TimedOut ? static_cast<int>(ExitCode::Timeout)
                                                   : ending.code;
}

}  // namespace kettle
