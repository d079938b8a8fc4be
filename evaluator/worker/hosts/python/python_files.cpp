#include "worker/hosts/python/python_files.h"

#include <set>

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "cache/build_cache.h"
#include "cache/build_trace.h"

namespace kettle {
namespace {

namespace py = pybind11;

struct NotedFiles {
  FileDigests unsent;
  /// Those sent already, and those that the job writes itself.
  std::set<std::string> settled;
};

NotedFiles& noted() {
  static NotedFiles files;
  return files;
}

void note_read(const fs::path& path) {
  if (noted().settled.insert(path).second) noted().unsent[path] = content_digest(path);
}

void note_written(const fs::path& path) {
  noted().settled.insert(path);
  noted().unsent.erase(path);
}

/// Python raises an audit event for much that a timed call does, so a hook in Python would slow it.
void call_on_open(py::function callback) {
  const auto hook = [](const char* event, PyObject* arguments, void* function) {
    if (std::string_view(event) != "open") return 0;
    PyObject* returned = PyObject_CallObject(static_cast<PyObject*>(function), arguments);
    Py_XDECREF(returned);
    return returned ? 0 : -1;
  };
  PySys_AddAuditHook(hook, callback.release().ptr());
}

/// A build that Python runs, and its manifest.
class CachedBuild {
 public:
  CachedBuild(fs::path manifest_file, const std::string& commands)
      : file_(std::move(manifest_file)),
        recipe_(build_recipe(file_.parent_path(), commands, current_environment())) {
    if (auto manifest = Manifest::load_if_current(file_, recipe_)) {
      is_current_ = true;
      take_in(std::move(*manifest));
    }
  }

  bool is_current() const { return is_current_; }
  double seconds() const { return manifest_.seconds; }

  py::dict start(const fs::path& tracer) {
    fs::remove(file_);
    const BuildTrace& trace = trace_.emplace(tracer, file_.parent_path());
    py::dict environment;
    for (const auto& [name, value] : trace.applied_to(current_environment())) {
      environment[py::bytes(name)] = py::bytes(value);
    }
    return environment;
  }

  /// `parts` are the builds whose products it linked.
  void finish(const fs::path& product, double seconds,
              const std::vector<const CachedBuild*>& parts) {
    if (!trace_) throw std::logic_error("the build has not started");
    Manifest manifest = trace_->finish(product, /*only_links=*/!parts.empty());
    trace_.reset();
    for (const CachedBuild* part : parts) manifest.depend_on(part->manifest_);
    manifest.recipe = recipe_;
    manifest.seconds = seconds;
    manifest.save(file_);
    take_in(std::move(manifest));
  }

 private:
  void take_in(Manifest manifest) {
    manifest_ = std::move(manifest);
    noted().unsent.insert(manifest_.users_files.begin(), manifest_.users_files.end());
  }

  fs::path file_;
  std::string recipe_;
  bool is_current_ = false;
  Manifest manifest_;
  std::optional<BuildTrace> trace_;
};

}  // namespace

void define_file_functions(py::module_& module) {
  module.def("call_on_open", &call_on_open);
  module.def("note_read", &note_read);
  module.def("note_written", &note_written);
  module.def("is_system_path", [](const fs::path& path) { return is_system_path(path.native()); });

  py::class_<BuildCache>(module, "Cache")
      .def_static("of_builds", &BuildCache::standard)
      .def_static("of_inputs", &BuildCache::of_inputs)
      .def_property_readonly("folder", &BuildCache::folder)
      .def_property_readonly("limit_bytes",
                             [](const BuildCache& cache) { return cache.limit().bytes; })
      .def("open", &BuildCache::open, py::call_guard<py::gil_scoped_release>())
      .def("trim", &BuildCache::trim);
  py::class_<BuildCache::Entry>(module, "CacheEntry")
      .def_readonly("folder", &BuildCache::Entry::folder)
      .def("clear", &BuildCache::Entry::clear)
      .def("close", [](BuildCache::Entry& entry) { entry.lock.release(); });

  py::class_<CachedBuild>(module, "CachedBuild")
      .def(py::init<fs::path, const std::string&>())
      .def_property_readonly("is_current", &CachedBuild::is_current)
      .def_property_readonly("seconds", &CachedBuild::seconds)
      .def("start", &CachedBuild::start)
      .def("finish", &CachedBuild::finish, py::arg("product"), py::arg("seconds"),
           py::arg("parts") = py::tuple());
}

FileDigests take_noted_files() {
  return std::exchange(noted().unsent, {});
}

}  // namespace kettle
