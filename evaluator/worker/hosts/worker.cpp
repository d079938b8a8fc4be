#include "worker/hosts/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdio>
#include <iostream>
#include <limits>

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>

#include "process/file_lock.h"
#include "process/keeper.h"
#include "protocol/server_requests.h"
#include "worker/diagnose/probes.h"
#include "worker/harness/padded_allocator.h"
#include "worker/harness/torch_timer.h"
#include "worker/harness/turn_timer.h"
#include "worker/hosts/start_up_watch.h"
#include "worker/tasks/built_in/built_in_task.h"
#include "worker/tasks/built_in/references.h"

namespace kettle {
namespace {

/// Above every seed that a secret run can mix, so that no case finds its answer left in memory.
constexpr std::int64_t warm_up_seed = 0x7A00'0000'0000'0000;

/// Out of the way of a submission that takes the lowest descriptors for its own.
constexpr int lowest_channel_fd = 100;

at::Device device_of(bool on_gpu) {
  return on_gpu ? at::Device(at::kCUDA, 0) : at::kCPU;
}

/// Loads the kernels and libraries that a case of this task uses.
void run_reference_once(const Reference& task, const std::string& case_line, at::Device device) {
  Values values = task.validate(parse_case(case_line));
  values["seed"] = warm_up_seed;
  const Inputs inputs = task.generate(values, device);
  task.check(inputs, inputs.back().clone());
  task.check(inputs, task.run_reference(inputs).to(inputs.back().dtype()));
  unset_empty_cublas_config();
}

void require_valid_cases(const Reference& task, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    try {
      task.validate(parse_case(line));
    } catch (const UserError& error) {
      throw UserError(error.code(), "invalid case '{}': {}", line, error.what());
    }
  }
}

Fd take_channel() {
  const Fd inherited(child_channel_fd);
  return Fd(fcntl(inherited.get(), F_DUPFD_CLOEXEC, lowest_channel_fd));
}

bool has_children() {
  siginfo_t ignored;
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

class Worker {
 public:
  Worker(Host& host, Fd channel) : host_(host), channel_(std::move(channel)) {
    prctl(PR_SET_NAME, worker_process_name);
    prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that `has_children` sees orphaned descendants too.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
  }

  void warm_up(const WarmUp& work, bool on_gpu) {
    warm_ = true;
    if (on_gpu) start_cuda();
    host_.warm_up();
    try {
      if (!work.reference.empty()) {
        const Reference& task = find_reference(work.reference);
        used_cublas_ = on_gpu && task.may_call_cublas;
        run_reference_once(task, work.case_line, device_of(on_gpu));
      }
    } catch (const UserError&) {  // NOLINT(bugprone-empty-catch): the job will report it.
    }
    if (!on_gpu) return;
    timer_ = host_.make_gpu_timer();
    timer_->flush_and_start(/*flush_bytes=*/1024);
    timer_->stop();
    at::accelerator::emptyCache();
  }

  [[noreturn]] void run() {
    report(record::Ready{});
    const std::string line = next_line();
    // The GPU's lock came with the job. It stays in the channel until this process has gone, so
    // that the next run does not time while CUDA is still cleaning up after this one.
    run(line);
  }

  [[noreturn]] void run(const std::string& encoded_job) {
    record::Done done;
    try {
      job_ = decode_job(encoded_job);
      run_job();
    } catch (...) {
      done = host_.explain_exception();
      done.checker_raised = workload_ && workload_->is_checking();
    }
    if (task_) done.cold_build_seconds = task_->submission().cold_build_seconds();
    done.left_processes = has_children();
    finish(done);
  }

 private:
  void run_job() {
    adopt_callers_surroundings();
    if (!job_.on_gpu) pad_cpu_tensors();
    const at::Device device = device_of(job_.on_gpu);
    host_.report_to([this](const Record& record) {
      if (getpid() == pid_) channel_.send(encode(record));
    });
    if (job_.reference.empty()) {
      checked(chdir(job_.task_folder.c_str()), "cannot enter " + job_.task_folder);
    }
    if (job_.purpose == Purpose::DryRun) {
      host_.dry_run(job_);
      return;
    }
    task_ = make_task(device);
    workload_ = task_->make_workload();
    if (!timer_) timer_ = job_.on_gpu ? host_.make_gpu_timer() : make_timer(device);
    if (warm_) watch_.emplace(job_.source, used_cublas_);
    const RecordSink sink = [this](const Record& record) { report(record); };
    if (job_.purpose != Purpose::Verdict && job_.purpose != Purpose::TakeTurns) {
      probe({job_, *task_, *workload_, *timer_, device, sink});
      return;
    }
    run_phase(job_, *workload_, *timer_, sink);
    if (job_.purpose != Purpose::TakeTurns) return;
    if (job_.cases.empty()) load_submission();
    TurnTimer& turns = turns_.emplace(job_, *workload_, *timer_);
    report(turns.take({}));
    while (true) report(turns.take(decode_turn(next_line())));
  }

  /// The one place where the two kinds of task differ.
  std::unique_ptr<Task> make_task(at::Device device) {
    if (job_.reference.empty()) return host_.make_python_task(job_);
    const Reference& reference = find_reference(job_.reference);
    require_valid_cases(reference, job_.cases);
    return make_built_in_task(reference, host_.make_submission(job_), device);
  }

  /// Exits if the supervisor has gone.
  std::string next_line() {
    auto line = channel_.receive(Deadline(std::numeric_limits<double>::infinity()));
    if (!line) _exit(0);
    return std::move(*line);
  }

  void load_submission() {
    report(record::Activity{"loading the submission"});
    workload_->load_submission();
    report(record::Activity{});
  }

  void probe(const ProbeContext& context) {
    load_submission();
    if (job_.purpose == Purpose::Probe) {
      probe_cases(context);
    } else if (job_.purpose == Purpose::Trace) {
      trace_calls(context);
    } else if (job_.purpose == Purpose::MarkOneCall) {
      mark_one_call(context);
    } else if (job_.purpose == Purpose::TryOtherInputs) {
      try_other_inputs(context);
    } else if (job_.purpose == Purpose::ListVariants) {
      call_on_each_case(context);
    } else {
      if (!job_.timed_case.empty()) measure_time_breakdown(context);
      try_seeds(context);
    }
  }

  void adopt_callers_surroundings() const {
    if (!warm_) return;
    // The server was chosen for having the caller's start-up variables. Its imports may have added
    // to them since, so those stay as they are.
    Environment environment = start_up_variables(current_environment());
    environment.insert(job_.environment.begin(), job_.environment.end());
    adopt_environment(environment);
    checked(chdir(job_.folder.c_str()), "cannot enter " + job_.folder);
  }

  void report(const Record& record) {
    if (getpid() != pid_) _exit(0);  // The submission forked, and its child came back here.
    if (watch_ && !std::holds_alternative<record::Progress>(record)) {
      if (const auto variable = watch_->changed_variable()) {
        channel_.send(encode(record::NeedsColdStart{*variable}));
        _exit(0);
      }
      if (record == Record(record::Activity{})) watch_->note_submission_loaded();
    }
    if (std::holds_alternative<record::CaseEnded>(record) ||
        std::holds_alternative<record::Done>(record)) {
      const record::FilesRead read = {host_.take_files_read()};
      if (!read.files.empty()) channel_.send(encode(read));
    }
    channel_.send(encode(record));
  }

  /// Skips destructors and exit handlers, which after a fault on the GPU only add errors.
  [[noreturn]] void finish(const record::Done& done) {
    host_.flush_output();
    std::cout.flush();
    std::fflush(nullptr);
    report(done);
    _exit(0);
  }

  Host& host_;
  Channel channel_;
  pid_t pid_ = getpid();
  bool warm_ = false;
  bool used_cublas_ = false;
  std::optional<StartUpWatch> watch_;

  Job job_;
  std::unique_ptr<Task> task_;
  std::unique_ptr<Workload> workload_;
  /// Here, so that no exception frees its graphs and tensors after a fault on the GPU.
  std::optional<TurnTimer> turns_;
  std::unique_ptr<Timer> timer_;
};

}  // namespace

void run_cold_worker(Host& host) {
  Worker(host, take_channel()).run();
}

void run_lone_worker(Host& host, const fs::path& job_file) {
  Worker(host, Fd()).run(read_file(job_file));
}

void run_warm_worker(Host& host, const WarmUp& work, const fs::path& gpu_lock) {
  Worker worker(host, take_channel());
  if (gpu_lock.empty()) {
    worker.warm_up(work, /*on_gpu=*/false);
  } else {
    FileLock lock(gpu_lock);
    lock.acquire(FileLock::Mode::Shared);
    worker.warm_up(work, /*on_gpu=*/true);
  }
  worker.run();
}

}  // namespace kettle
