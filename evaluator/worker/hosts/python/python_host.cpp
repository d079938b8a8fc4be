// The worker for Python submissions. The harness runs with the GIL released, as torch's operations
// do on the board, so a submission's own threads get their turns.

#include "worker/hosts/python/python_host.h"

#include <pybind11/stl.h>
#include <torch/csrc/utils/pybind.h>

#include "worker/harness/torch_timer.h"
#include "worker/hosts/host.h"
#include "worker/hosts/python/python_files.h"
#include "worker/tasks/python/python_task.h"

namespace kettle {

namespace py = pybind11;

namespace {

class PythonSubmission final : public Submission {
 public:
  PythonSubmission(py::object glue, bool on_gpu) : glue_(std::move(glue)), on_gpu_(on_gpu) {}

  void load() override {
    const py::gil_scoped_acquire gil;
    kernel_ = glue_.attr("load_submission")();
    start_device(glue_, on_gpu_);
  }

  double cold_build_seconds() override {
    const py::gil_scoped_acquire gil;
    return glue_.attr("cold_build_seconds")().cast<double>();
  }

  void save_binaries(const std::string& folder) override {
    const py::gil_scoped_acquire gil;
    glue_.attr("save_binaries")(py::bytes(folder));
  }

  void bind(const Inputs& inputs) override {
    const py::gil_scoped_acquire gil;
    data_ = py::tuple(py::cast(inputs));
  }

  void call() override {
    const py::gil_scoped_acquire gil;
    output_ = kernel_(data_);
  }

  Output output() override {
    const py::gil_scoped_acquire gil;
    return to_output(output_);
  }

  std::string lazy_type() override {
    const py::gil_scoped_acquire gil;
    return lazy_type_in(output_);
  }

  void drop_output() override {
    const py::gil_scoped_acquire gil;
    output_ = py::none();
  }

 private:
  py::object glue_;
  bool on_gpu_;
  py::object kernel_;
  py::object data_;
  py::object output_;
};

/// Records its events through Python, as the board does. That call uses up part of the time for
/// which the flush hides the submission's launches. Without it, a submission that is slow to launch
/// would score better here than there.
class PythonEventTimer final : public Timer {
 public:
  void synchronize() override {
    const py::gil_scoped_acquire gil;
    cuda_.attr("synchronize")();
  }

  void make_events() override {
    const py::gil_scoped_acquire gil;
    start_ = cuda_.attr("Event")(py::arg("enable_timing") = true);
    end_ = cuda_.attr("Event")(py::arg("enable_timing") = true);
  }

  void queue_flush(std::int64_t bytes) override { flush_cache(at::Device(at::kCUDA, 0), bytes); }

  void start() override {
    const py::gil_scoped_acquire gil;
    start_.attr("record")();
  }

  double stop() override {
    const py::gil_scoped_acquire gil;
    end_.attr("record")();
    synchronize();
    return start_.attr("elapsed_time")(end_).cast<double>() * 1e6;
  }

 private:
  py::object cuda_ = py::module_::import("torch.cuda");
  py::object start_;
  py::object end_;
};

class PythonHost final : public Host {
 public:
  explicit PythonHost(py::object glue) : glue_(std::move(glue)) {}

  void report_to(const std::function<void(const Record&)>& sink) override { sink_ = sink; }

  std::unique_ptr<Submission> make_submission(const Job& job) override {
    const py::gil_scoped_acquire gil;
    begin(job);
    return std::make_unique<PythonSubmission>(glue_, job.on_gpu);
  }

  std::unique_ptr<Task> make_python_task(const Job& job) override {
    const py::gil_scoped_acquire gil;
    begin(job);
    is_library_ = job.is_library;
    return kettle::make_python_task(job, glue_);
  }

  void dry_run(const Job& job) override {
    const py::gil_scoped_acquire gil;
    begin(job);
    py::list cases;
    for (const std::string& line : job.cases) {
      cases.append(py::make_tuple(line, job.arguments_of(line)));
    }
    const auto report_uncapturable = [this](const std::string& does, int line,
                                            const std::string& case_line) {
      sink_(record::Found{uncapturable(does, line, case_line)});
    };
    using py::literals::operator""_a;
    glue_.attr("dry_run")(
        cases, job.dialect.clock == Dialect::Clock::Graph,
        "activity"_a = reporter<record::Activity, std::string>(),
        "unchecked"_a = reporter<record::Unchecked, std::string>(),
        "uncapturable"_a = py::cpp_function(report_uncapturable),
        "tally"_a = reporter<record::DryRan, int, int, int, int, double, double>());
  }

  std::unique_ptr<Timer> make_gpu_timer() override {
    const py::gil_scoped_acquire gil;
    return std::make_unique<PythonEventTimer>();
  }

  void warm_up() override {
    const py::gil_scoped_acquire gil;
    glue_.attr("warm_up")();
  }

  FileDigests take_files_read() override {
    const py::gil_scoped_acquire gil;
    glue_.attr("note_packages")();
    return take_noted_files();
  }

  record::Done explain_exception() override {
    const py::gil_scoped_acquire gil;
    try {
      throw;
    } catch (const py::error_already_set& error) {
      const py::object trace = error.trace() ? error.trace() : py::none();
      const auto [code, message] = glue_.attr("explain")(error.value(), trace, is_library_)
                                       .cast<std::pair<int, std::string>>();
      return {static_cast<ExitCode>(code), message};
    } catch (...) {
      // On the board this would be a Python exception, and so the last thing on stderr.
      record::Done done = explain_native_exception(ExitCode::Error);
      flush_output();
      std::fprintf(stderr, "%s\n", done.message.c_str());
      return done;
    }
  }

  void flush_output() override {
    const py::gil_scoped_acquire gil;
    glue_.attr("flush_output")();
  }

  std::unique_ptr<Child> fork(const std::function<int()>& body) override {
    const py::gil_scoped_acquire gil;
    PyOS_BeforeFork();
    auto child = Child::fork([&] {
      PyOS_AfterFork_Child();
      const py::gil_scoped_release released;
      return body();
    });
    PyOS_AfterFork_Parent();
    return child;
  }

 private:
  void begin(const Job& job) {
    const py::dict environment;
    for (const auto& [name, value] : current_environment()) {
      environment[py::bytes(name)] = py::bytes(value);
    }
    using py::literals::operator""_a;
    const bool is_test = job.phase == Phase::Test;
    const BoardGpu& gpu = job.target;
    const py::tuple stand_in = py::make_tuple(gpu.model, gpu.capability.major, gpu.capability.minor,
                                              gpu.multiprocessors, gpu.threads_per_multiprocessor,
                                              gpu.shared_bytes, gpu.memory_bytes, gpu.l2_bytes);
    glue_.attr("begin_job")(
        py::bytes(job.file), environment, job.dialect.runs_in_pool, stand_in,
        "is_for_amd"_a = job.is_for_amd, "source"_a = job.source, "reference"_a = job.reference,
        "shares_objects"_a = job.shortcuts.shares_objects,
        "reuses_work"_a = job.shortcuts.reuses_work, "draws_on_gpu"_a = job.shortcuts.draws_on_gpu,
        "variants_key"_a = job.shortcuts.variants_key,
        "only_lists_variants"_a = job.purpose == Purpose::ListVariants,
        "is_timed"_a = !is_test || job.purpose == Purpose::TakeTurns,
        "report_compiling"_a = reporter<record::Compiling, std::string, bool>(),
        "report_notice"_a = reporter<record::Notice, std::string>());
  }

  template <typename Message, typename... Fields>
  py::cpp_function reporter() {
    return py::cpp_function([this](const Fields&... fields) { sink_(Message{fields...}); });
  }

  py::object glue_;
  std::function<void(const Record&)> sink_;
  bool is_library_ = false;
};

}  // namespace

void run_python_host(const py::object& glue, const std::vector<std::string>& arguments) {
  PythonHost host(glue);
  const py::gil_scoped_release released;
  run_host(host, arguments);
}

}  // namespace kettle
