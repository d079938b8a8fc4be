#include "driver/tune/slurm.h"

#include <thread>

#include "process/child.h"
#include "process/interrupt.h"
#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr double command_seconds = 120;

/// The controller serves everyone, so it is asked less and less often.
constexpr double first_poll_seconds = 0.5;
constexpr double longest_poll_seconds = 15;

/// sbatch takes only a script. This one runs its arguments as they are.
constexpr const char* task_script = "#!/bin/sh\nexec \"$@\"\n";

struct Answer {
  bool succeeded = false;
  std::string out;
  std::string error;
};

/// Runs to its end even after Ctrl-C: a job must not be left half submitted, or not cancelled.
Answer ask(std::vector<std::string> arguments) {
  const auto program = find_program(arguments.front());
  if (!program)
    throw UserError(ExitCode::Usage, "--slurm needs {}, which was not found", arguments.front());
  arguments.front() = *program;
  const InterruptsDeferred deferred;
  const auto child = Child::spawn({.arguments = arguments});
  const bool succeeded = child->wait(Deadline(command_seconds)).succeeded();
  return {succeeded, child->out().tail(), std::string(trim(child->err().tail()))};
}

std::string output_of(const std::vector<std::string>& arguments) {
  const Answer answer = ask(arguments);
  if (!answer.succeeded)
    throw UserError(ExitCode::Error, "{} failed: {}", arguments.front(), answer.error);
  return answer.out;
}

bool is_queued(const std::string& job) {
  const Answer answer = ask({"squeue", "--noheader", "--format=%i", "--jobs=" + job});
  // A job that ended a while ago is forgotten. Any other failure is the controller's, and passes.
  return answer.succeeded ? !trim(answer.out).empty()
                          : answer.error.find("Invalid job id") == std::string::npos;
}

}  // namespace

Slurm::Slurm(std::vector<std::string> sbatch_options, fs::path log_folder)
    : sbatch_options_(std::move(sbatch_options)), log_folder_(std::move(log_folder)) {
  fs::create_directories(log_folder_);
  replace_file(log_folder_ / "task.sh", task_script);
}

std::size_t Slurm::max_array_size() const {
  const std::string settings = output_of({"scontrol", "show", "config"});
  std::int64_t size = 1001;  // Slurm's default.
  for (const std::string_view line : split_lines(settings)) {
    if (line.starts_with("MaxArraySize"))
      size = parse_integer(split_words(line).back()).value_or(size);
  }
  if (size == 0) throw UserError(ExitCode::Error, "this Slurm has job arrays turned off");
  return size;
}

std::string Slurm::submit(std::size_t tasks, const std::vector<std::string>& command) const {
  std::vector<std::string> arguments = {"sbatch", "--job-name=kettle-sweep"};
  append(arguments, sbatch_options_);
  append(arguments, {"--parsable", fmt::format("--array=0-{}", tasks - 1),
                     "--output=" + replace_all(log_folder_.native(), "%", "%%") + "/%A_%a.log",
                     log_folder_ / "task.sh"});
  append(arguments, command);
  const std::string answer = output_of(arguments);
  return std::string(split(trim(answer), ';').front());  // The cluster's name may follow.
}

void Slurm::wait(const std::string& job, const std::function<void()>& on_poll) {
  for (double pause = first_poll_seconds; is_queued(job);
       pause = std::min(pause * 1.1, longest_poll_seconds)) {
    on_poll();
    for (const Deadline next(pause); !next.has_passed() && !was_interrupted();) {
      std::this_thread::sleep_for(std::chrono::milliseconds(next.poll_milliseconds()));
    }
    if (!was_interrupted()) continue;
    output_of({"scancel", job});
    throw UserError(ExitCode::Interrupted, "interrupted; Slurm job {} is cancelled", job);
  }
  on_poll();
}

std::string Slurm::last_words(const std::string& job) const {
  CapturedOutput logs;
  for (const fs::directory_entry& log : fs::directory_iterator(log_folder_)) {
    if (log.path().filename().native().starts_with(job + "_")) logs.append(read_file(log));
  }
  return logs.last_line();
}

}  // namespace kettle
