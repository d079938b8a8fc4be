#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "process/child.h"
#include "protocol/job.h"
#include "protocol/record.h"

namespace kettle {

class Task;
class Submission;
class Timer;

/// What differs between a worker for native submissions and one inside a Python interpreter.
class Host {
 public:
  virtual ~Host() = default;

  /// Lets the submission's side of the job send records too.
  virtual void report_to(const std::function<void(const Record&)>& /*sink*/) {}

  // One of these is called, once this process has the job's environment and folder.
  virtual std::unique_ptr<Submission> make_submission(const Job& job) = 0;
  virtual std::unique_ptr<Task> make_python_task(const Job& job);
  virtual void dry_run(const Job& /*job*/) {}

  virtual std::unique_ptr<Timer> make_gpu_timer() = 0;

  /// Does in advance what most submissions would need done, in a worker that has no job yet.
  virtual void warm_up() {}

  /// The user's files that the job has read since the last call.
  virtual FileDigests take_files_read() { return {}; }

  /// Describes the exception being handled.
  virtual record::Done explain_exception() = 0;

  /// The worker ends without running exit handlers, which would otherwise do this.
  virtual void flush_output() {}

  virtual std::unique_ptr<Child> fork(const std::function<int()>& body) {
    return Child::fork(body);
  }
};

/// Runs one job from its channel, or with the arguments `alone JOB_FILE` from that file. With
/// `serve SOCKET IDLE_SECONDS [GPU_LOCK]` it keeps warm workers.
[[noreturn]] void run_host(Host& host, const std::vector<std::string>& arguments);

/// Describes the C++ exception being handled. A fault on the GPU gets the code `on_cuda_error`.
record::Done explain_native_exception(ExitCode on_cuda_error);

}  // namespace kettle
