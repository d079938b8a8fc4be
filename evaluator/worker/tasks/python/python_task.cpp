// A task's inputs can be any Python objects, so kettle_host/python_task.py holds them. These
// classes only pass the harness's steps on to it.

#include "worker/tasks/python/python_task.h"

#include <pybind11/functional.h>
#include <pybind11/stl.h>
#include <torch/csrc/autograd/python_variable.h>
#include <torch/csrc/utils/pybind.h>

#include "support/error.h"
#include "worker/harness/native_submission.h"
#include "worker/harness/torch_timer.h"

namespace kettle {
namespace {

namespace py = pybind11;

py::object host_class(const char* module, const char* name) {
  return py::module_::import((std::string("kettle_host.") + module).c_str()).attr(name);
}

struct PythonOutOfMemory : py::error_already_set, TaskOutOfMemory {
  explicit PythonOutOfMemory(const py::error_already_set& error) : py::error_already_set(error) {}
};

/// Calls `function`, and gives the errors that the harness tells apart their own types.
template <typename... Parameters>
py::object call_python(const py::object& function, const Parameters&... parameters) {
  try {
    return function(parameters...);
  } catch (const py::error_already_set& error) {
    if (error.matches(host_class("job", "CaughtError"))) throw CaughtError(py::str(error.value()));
    if (error.matches(py::module_::import("torch").attr("OutOfMemoryError")))
      throw PythonOutOfMemory(error);
    throw;
  }
}

/// A Python object that can be used, and dropped, without holding the GIL.
class PythonObject {
 public:
  explicit PythonObject(py::object object) : object_(std::move(object)) {}
  PythonObject(const PythonObject&) = delete;
  PythonObject& operator=(const PythonObject&) = delete;

  ~PythonObject() {
    const PyGILState_STATE state = PyGILState_Ensure();
    object_.release().dec_ref();
    PyGILState_Release(state);
  }

  template <typename Result = void, typename... Parameters>
  Result call(const char* method, const Parameters&... parameters) const {
    const py::gil_scoped_acquire gil;
    const py::object result = call_python(object_.attr(method), parameters...);
    if constexpr (!std::is_void_v<Result>) return result.cast<Result>();
  }

  const py::object& object() const { return object_; }

 private:
  py::object object_;
};

/// Whether it passed, and the checker's message.
using Checkers = std::pair<bool, std::string>;

Verdict to_verdict(const Checkers& answer) {
  return answer.first ? Verdict{.remark = answer.second} : Verdict::failure(answer.second);
}

class PythonWorkload final : public Workload, public Graphs {
 public:
  PythonWorkload(py::object workload, Submission& submission)
      : workload_(std::move(workload)), submission_(submission) {}

  void load_submission() override { submission_.load(); }
  void generate(std::span<const Arguments> batch) override {
    workload_.call("generate", std::vector(batch.begin(), batch.end()));
  }
  void copy_for_checker(std::span<const std::string> parts) override {
    workload_.call("copy_for_checker", std::vector(parts.begin(), parts.end()));
  }
  void call() override { workload_.call("call"); }
  void call_on_clones() override { workload_.call("call_on_clones"); }
  Footprint footprint() override {
    return std::make_from_tuple<Footprint>(
        workload_.call<std::array<std::int64_t, 4>>("footprint"));
  }
  void drop_outputs() override { workload_.call("drop_outputs"); }
  void drop_checkers_copy() override { workload_.call("drop_checkers_copy"); }
  void drop_everything() override { workload_.call("drop_everything"); }
  void run_tasks_flush() override { workload_.call("run_tasks_flush"); }
  void disable_autograd() override { workload_.call("disable_autograd"); }

  Graphs& graphs() override { return *this; }
  Work capture(const Work& work) override { return workload_.call<Work>("capture", work); }
  Work capture_call() override { return workload_.call<Work>("capture_call"); }
  void refill(const Arguments& arguments) override { workload_.call("refill", arguments); }
  void on_side_queue(const Work& work) override { workload_.call("on_side_queue", work); }
  void flush() override { workload_.call("flush"); }

 private:
  Verdict run_checker(std::size_t index, CheckMethod method) override {
    return to_verdict(
        workload_.call<Checkers>("check", index, method == CheckMethod::AsOnTheBoard));
  }

  PythonObject workload_;
  Submission& submission_;
};

class PythonCase final : public Case {
 public:
  explicit PythonCase(py::object python_case) : case_(std::move(python_case)) {}

  const Inputs& tensors() const override { return tensors_; }
  void bind(const Inputs& replacements) override { case_.call("bind", replacements); }

  Judgement judge_last_call() override {
    return to_judgement(case_.call<Heard>("judge_last_call"));
  }

  Judgement judge(const Outputs& outputs) override {
    return to_judgement(case_.call<Heard>("judge", outputs));
  }

  const Outputs& expected() override {
    if (!expected_) expected_ = case_.call<Outputs>("expected");
    return *expected_;
  }

  Outputs expected_in_fp64() override { return case_.call<Outputs>("expected_in_fp64"); }

  std::unique_ptr<Case> with_tensors(const Inputs& others) const override {
    const py::gil_scoped_acquire gil;
    return std::make_unique<PythonCase>(case_.call<py::object>("with_tensors", others));
  }

  bool is_written_by_reference(std::size_t index) override {
    return case_.call<bool>("is_written_by_reference", index);
  }

 private:
  using Limits = std::optional<std::pair<double, double>>;
  /// The checker's answer, and what it compared on the way.
  using Heard =
      std::pair<Checkers, std::vector<std::tuple<at::Tensor, at::Tensor, Limits, std::size_t>>>;

  static Judgement to_judgement(const Heard& heard) {
    Judgement judgement = {.verdict = to_verdict(heard.first)};
    for (const auto& [received, expected, limits, index] : heard.second) {
      ComparedOutput& compared =
          judgement.compared.emplace_back(ComparedOutput{received, expected, std::nullopt, index});
      if (limits) compared.tolerance = {limits->first, limits->second};
    }
    return judgement;
  }

  PythonObject case_;
  Inputs tensors_ = case_.call<Inputs>("tensors");
  std::optional<Outputs> expected_;
};

/// A native submission as a Python function of a flat list of tensors and numbers.
py::object as_function(const std::string& library, at::Device device) {
  const std::shared_ptr<NativeSubmission> native = make_native_submission(library, device);
  native->load();
  return py::cpp_function([native](std::vector<NativeSubmission::Operand> operands) {
    try {
      native->bind_operands(std::move(operands));
      native->call();
      NativeSubmission::Returned returned = native->returned();
      native->drop_output();
      native->bind_operands({});
      return returned;
    } catch (const UserError& error) {
      const py::object type = host_class("job", "NativeError");
      py::set_error(type, type(static_cast<int>(error.code()), error.what()));
      throw py::error_already_set();
    }
  });
}

py::object rules_of(const Job& job) {
  const Dialect& dialect = job.dialect;
  // Scripts that mix seeds also take a secret seed of zero for none.
  const bool has_seed =
      job.secret_seed && (*job.secret_seed != 0 || !dialect.cases.mixes_secret_seed);
  const std::int64_t seed = has_seed ? *job.secret_seed : 42;
  using py::literals::operator""_a;
  return host_class("python_task", "Rules")(
      "imports_submission_first"_a = dialect.imports_submission_first,
      "global_seed"_a = dialect.seeds_global_generators ? std::optional(seed) : std::nullopt,
      "clone_depth"_a = host_class("nested", "Depth")(static_cast<int>(dialect.clone.depth)),
      "checker"_a = host_class("python_task", "Checker")(static_cast<int>(dialect.checker)),
      "caught_errors"_a = dialect.caught_errors, "flush_function"_a = dialect.flush.function,
      "flush_bytes"_a = dialect.flush.bytes);
}

class PythonTask final : public Task, public Submission {
 public:
  PythonTask(const Job& job, py::object glue)
      : job_(job),
        glue_(std::move(glue)),
        task_(host_class("python_task", "Task")(rules_of(job))) {}

  std::unique_ptr<Workload> make_workload() override {
    const py::gil_scoped_acquire gil;
    return std::make_unique<PythonWorkload>(host_class("workload", "Workload")(task_.object()),
                                            *this);
  }

  Submission& submission() override { return *this; }

  std::unique_ptr<Case> make_case(const Arguments& arguments) override {
    const py::gil_scoped_acquire gil;
    return std::make_unique<PythonCase>(
        call_python(host_class("probe_case", "draw"), task_.object(), arguments));
  }

  bool has_reference() const override { return task_.call<bool>("has_reference"); }

  void load() override {
    const py::gil_scoped_acquire gil;
    if (job_.is_library) {
      start_device(glue_.object(), job_.on_gpu);
      const at::Device device = job_.on_gpu ? at::Device(at::kCUDA, 0) : at::kCPU;
      task_.call("load_with_library", as_function(job_.file, device));
    } else {
      task_.call("load", glue_.object().attr("load_submission"));
      start_device(glue_.object(), job_.on_gpu);
    }
  }

  double cold_build_seconds() override { return glue_.call<double>("cold_build_seconds"); }

  void save_binaries(const std::string& folder) override {
    const py::gil_scoped_acquire gil;
    glue_.call("save_binaries", py::bytes(folder));
  }

  void bind(const Inputs& inputs) override { task_.call("bind", inputs); }
  void call() override { task_.call("call"); }
  void drop_output() override { task_.call("drop_output"); }

  Output output() override {
    const py::gil_scoped_acquire gil;
    return to_output(task_.object().attr("last_output"));
  }

  Outputs output_tensors() override { return task_.call<Outputs>("output_tensors"); }

  std::string lazy_type() override {
    const py::gil_scoped_acquire gil;
    return lazy_type_in(task_.object().attr("last_output"));
  }

 private:
  const Job& job_;
  PythonObject glue_;
  PythonObject task_;
};

}  // namespace

Output to_output(const py::handle& object) {
  if (THPVariable_Check(object.ptr())) return THPVariable_Unpack(object.ptr());
  NotATensor other = {.type = Py_TYPE(object.ptr())->tp_name};
  if (py::hasattr(object, "shape"))
    other.shape = object.attr("shape").cast<std::vector<std::int64_t>>();
  return other;
}

std::string lazy_type_in(const py::handle& result) {
  return host_class("nested", "lazy_type_in")(result).cast<std::string>();
}

void start_device(const py::object& glue, bool on_gpu) {
  if (on_gpu) start_cuda();
  glue.attr("start_device")();
}

std::unique_ptr<Task> make_python_task(const Job& job, const py::object& glue) {
  return std::make_unique<PythonTask>(job, glue);
}

}  // namespace kettle
