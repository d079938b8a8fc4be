#include "driver/worker_build/run_steps.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "process/interrupt.h"
#include "support/lists.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

/// Compiling a file that includes LibTorch takes up to this much memory.
constexpr long bytes_per_job = 2L << 30;

/// Only a compiler that hangs takes this long.
constexpr double longest_step_seconds = 1800;

std::size_t parallel_jobs() {
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  const long room = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / bytes_per_job;
  return std::max(1L, std::min<long>(CPU_COUNT(&cores), room));
}

class StepRunner {
 public:
  StepRunner(const Recipe& recipe, const fs::path& folder, const std::string& title,
             const ShowStatus& show_status)
      : folder_(folder), title_(title), show_status_(show_status) {
    for (const auto* steps : {&recipe.compiles, &recipe.links}) {
      step_count_ += steps->size();
      for (const BuildStep& step : *steps) total_seconds_ += step.seconds;
    }
  }

  std::optional<FailedStep> run(const std::vector<BuildStep>& steps) {
    const std::size_t jobs = parallel_jobs();
    for (auto next = steps.begin(); next != steps.end() || !running_.empty();) {
      while (next != steps.end() && running_.size() < jobs) start(*next++);
      show_progress();
      for (auto job = running_.begin(); job != running_.end();) {
        job->child->read_line(Deadline(0.05));  // Empties its pipes.
        stop_if_interrupted();
        if (!job->child->has_ended() && job->watch.seconds() < longest_step_seconds) {
          ++job;
        } else if (auto failed = finish(*job)) {
          return failed;
        } else {
          job = running_.erase(job);
        }
      }
    }
    return std::nullopt;
  }

 private:
  struct Running {
    const BuildStep& step;
    std::unique_ptr<Child> child;
    Stopwatch watch;
  };

  /// A killed Kettle's compiler may live for a moment after the next has taken its lock.
  static std::string unfinished_name(const BuildStep& step) {
    return fmt::format("{}-{}", getpid(), step.output);
  }

  void start(const BuildStep& step) {
    if (fs::exists(folder_ / step.output)) return count_as_done(step);
    Command command = {.arguments = step.arguments, .folder = folder_};
    append(command.arguments, {"-o", unfinished_name(step)});
    command.environment["TMPDIR"] = scratch_.path();  // A killed compiler leaves its files.
    running_.push_back({step, Child::spawn(command)});
  }

  std::optional<FailedStep> finish(const Running& job) {
    const ExitStatus ending = job.child->wait(Deadline(1));
    stop_if_interrupted();
    const fs::path unfinished = folder_ / unfinished_name(job.step);
    if (!ending.succeeded() || !fs::exists(unfinished)) {
      return FailedStep{job.step, ending, job.child->err().as_server_reports()};
    }
    fs::rename(unfinished, folder_ / job.step.output);
    count_as_done(job.step);
    return std::nullopt;
  }

  void count_as_done(const BuildStep& step) {
    ++done_count_;
    done_seconds_ += step.seconds;
  }

  /// Off a terminal the parentheses are left out, so that each step gets one line.
  void show_progress() {
    constexpr int width = 12;
    double seconds = done_seconds_;
    for (const Running& job : running_) {
      seconds += std::min(job.watch.seconds(), 0.95 * job.step.seconds);
    }
    const double share = seconds / total_seconds_;
    const std::string bar(static_cast<std::size_t>(share * width), '#');
    const std::string text =
        fmt::format("{}, step {} of {} ([{:.<{}}] {:.0f}%)", title_,
                    std::min(done_count_ + 1, step_count_), step_count_, bar, width, share * 100);
    if (text != std::exchange(shown_, text)) show_status_(text);
  }

  const fs::path& folder_;
  const std::string& title_;
  const ShowStatus& show_status_;
  TemporaryFolder scratch_;
  std::list<Running> running_;
  std::size_t step_count_ = 0;
  std::size_t done_count_ = 0;
  double total_seconds_ = 0;
  double done_seconds_ = 0;
  std::string shown_;
};

}  // namespace

std::optional<FailedStep> run_steps(const Recipe& recipe, const fs::path& folder,
                                    const std::string& title, const ShowStatus& show_status) {
  StepRunner runner(recipe, folder, title, show_status);
  if (auto failed = runner.run(recipe.compiles)) return failed;
  return runner.run(recipe.links);
}

}  // namespace kettle
