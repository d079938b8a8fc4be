#include "worker/worker.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdio>
#include <iostream>
#include <limits>

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>

#include "diagnose/probes.h"
#include "harness/padded_allocator.h"
#include "harness/tensor_subject.h"
#include "harness/torch_timer.h"
#include "harness/turn_taker.h"
#include "process/file_lock.h"
#include "process/keeper.h"
#include "spec/server_protocol.h"
#include "tasks/tasks.h"
#include "worker/start_up_watch.h"

namespace kettle {
namespace {

/// Above every seed that a secret run can mix, so that no case finds its answer left in memory.
constexpr std::int64_t rehearsal_seed = 0x7A00'0000'0000'0000;

/// Out of the way of a submission that takes the lowest descriptors for its own.
constexpr int lowest_channel_fd = 100;

at::Device device_of(bool on_gpu) {
  return on_gpu ? at::Device(at::kCUDA, 0) : at::kCPU;
}

/// Loads the kernels and libraries that a case of this task uses.
void rehearse(const Task& task, const std::string& case_line, at::Device device) {
  Values values = task.validate(parse_case(case_line));
  values["seed"] = rehearsal_seed;
  const Inputs inputs = task.generate(values, device);
  task.check(inputs, inputs.back().clone());
  task.check(inputs, task.run_reference(inputs).to(inputs.back().dtype()));
  unset_empty_cublas_config();
}

void require_valid_cases(const Task& task, const std::vector<std::string>& lines) {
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

  void warm_up(const Rehearsal& rehearsal, bool on_gpu) {
    warm_ = true;
    if (on_gpu) start_cuda();
    host_.warm_up();
    try {
      if (!rehearsal.reference.empty()) {
        const Task& task = find_task(rehearsal.reference);
        used_cublas_ = on_gpu && task.may_call_cublas;
        rehearse(task, rehearsal.case_line, device_of(on_gpu));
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
      done.checker_raised = subject_ && subject_->is_checking();
    }
    if (submission_) done.cold_build_seconds = submission_->cold_build_seconds();
    done.left_processes = has_children();
    finish(done);
  }

 private:
  void run_job() {
    adopt_callers_surroundings();
    if (!job_.on_gpu) pad_cpu_tensors();
    if (job_.reference.empty()) {
      checked(chdir(job_.task_folder.c_str()), "cannot enter " + job_.task_folder);
      own_task_ = host_.make_own_task(job_);
      run_on(*own_task_, own_task_->submission(), [&] { return own_task_->make_subject(); });
      return;
    }
    const Task& task = find_task(job_.reference);
    require_valid_cases(task, job_.cases);
    built_in_submission_ = host_.make_submission(job_);
    run_on(task, *built_in_submission_, [&] {
      return std::make_unique<TensorSubject>(task, *submission_, device_of(job_.on_gpu));
    });
  }

  template <typename AnyTask>
  void run_on(AnyTask& task, Submission& submission, const TurnTaker::MakeSubject& make_subject) {
    const at::Device device = device_of(job_.on_gpu);
    submission_ = &submission;
    subject_ = make_subject();
    if (!timer_) timer_ = job_.on_gpu ? host_.make_gpu_timer() : make_timer(device);
    if (warm_) watch_.emplace(job_.source, used_cublas_);
    const RecordSink sink = [this](const Record& record) { report(record); };
    if (job_.purpose != Purpose::Verdict && job_.purpose != Purpose::TakeTurns) {
      probe({job_, submission, *subject_, *timer_, device, sink}, task);
      return;
    }
    run_phase(job_, *subject_, *timer_, sink);
    if (job_.purpose != Purpose::TakeTurns) return;
    TurnTaker& turns = turns_.emplace(job_, make_subject, *timer_);
    while (true) report(turns.take(decode_turn(next_line())));
  }

  /// Exits if the supervisor has gone.
  std::string next_line() {
    auto line = channel_.receive(Deadline(std::numeric_limits<double>::infinity()));
    if (!line) _exit(0);
    return std::move(*line);
  }

  template <typename AnyTask>
  void probe(const Probing& probing, AnyTask& task) {
    report(record::Activity{"loading the submission"});
    submission_->load();
    report(record::Activity{});
    if (job_.purpose == Purpose::Examine) {
      examine_cases(probing, task);
    } else if (job_.purpose == Purpose::Trace) {
      trace_calls(probing);
    } else if (job_.purpose == Purpose::MarkOneCall) {
      mark_one_call(probing);
    } else {
      if (!job_.timed_case.empty()) measure_yardsticks(probing);
      try_seeds(probing, task);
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
  std::unique_ptr<Submission> built_in_submission_;
  std::unique_ptr<OwnTask> own_task_;
  /// Belongs to one of those two.
  Submission* submission_ = nullptr;
  std::unique_ptr<Subject> subject_;
  /// Here, so that no exception frees its graphs and tensors after a fault on the GPU.
  std::optional<TurnTaker> turns_;
  std::unique_ptr<Timer> timer_;
};

}  // namespace

void run_cold_worker(Host& host) {
  Worker(host, take_channel()).run();
}

void run_lone_worker(Host& host, const fs::path& job_file) {
  Worker(host, Fd()).run(read_file(job_file));
}

void run_warm_worker(Host& host, const Rehearsal& rehearsal, const fs::path& gpu_lock) {
  Worker worker(host, take_channel());
  if (gpu_lock.empty()) {
    worker.warm_up(rehearsal, /*on_gpu=*/false);
  } else {
    FileLock lock(gpu_lock);
    lock.acquire(FileLock::Mode::Shared);
    worker.warm_up(rehearsal, /*on_gpu=*/true);
  }
  worker.run();
}

void start_cuda() {
  if (!at::globalContext().hasCUDA()) {
    throw UserError(ExitCode::Error,
                    "torch {} cannot use this GPU. Most likely it needs a newer driver: see "
                    "`kettle doctor`, or pass --device cpu",
                    KETTLE_TORCH_VERSION);
  }
  at::globalContext().lazyInitDevice(at::kCUDA);
}

}  // namespace kettle
