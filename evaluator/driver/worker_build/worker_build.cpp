#include "driver/worker_build/worker_build.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <unistd.h>

#include "cache/build_cache.h"
#include "driver/machine/installation.h"
#include "driver/worker_build/recipe.h"
#include "driver/worker_build/run_steps.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Each is of a few megabytes.
constexpr BuildCache::Usage kept_workers = {32, std::uintmax_t{1} << 30};

BuildCache worker_cache() {
  const auto chosen = environment_variable("KETTLE_WORKERS_DIR");
  return {chosen ? fs::absolute(*chosen) : cache_folder() / "workers", kept_workers};
}

/// Without the compiler, so that a worker outlasts it. A home folder may be shared by machines that
/// run different releases.
std::string key_for(const TorchPackage& torch) {
  return Fingerprint()
      .add(read_file(installation().worker_parts / "digest"))
      .add(torch.abi())
      .add(gnu_get_libc_version())
      .hex();
}

BuiltWorker worker_in(const fs::path& entry) {
  return {entry / "worker"};
}

bool has_host(const BuiltWorker& worker, HostKind kind) {
  std::error_code ignored;
  return fs::exists(kind == HostKind::Native ? worker.native_host() : worker.python_module(),
                    ignored);
}

std::optional<BuiltWorker> find_worker(const TorchPackage& torch, HostKind needed) {
  BuiltWorker ahead = {installation().local};
  const std::string built_for = try_read_file(ahead.folder / "built-for").value_or("");
  if (trim(built_for) == torch.abi() && has_host(ahead, needed)) return ahead;
  const BuildCache cache = worker_cache();
  const std::string key = key_for(torch);
  BuiltWorker cached = worker_in(cache.folder() / key);
  if (!has_host(cached, needed)) return std::nullopt;
  cache.mark_used(key);
  return cached;
}

/// A host's name must mean that it is whole, even after a power cut.
void publish(const fs::path& file, const fs::path& target) {
  fsync(Fd(open(file.c_str(), O_RDONLY | O_CLOEXEC)).get());
  fs::rename(file, target);
}

void publish(const Recipe& recipe, const fs::path& objects, const BuiltWorker& worker) {
  fs::create_directories(worker.folder);
  // It may outlast this installation, and serve another.
  for (const fs::path& library : fs::directory_iterator(installation().libraries)) {
    fs::copy_file(library, objects / "library", fs::copy_options::overwrite_existing);
    publish(objects / "library", worker.folder / library.filename());
  }
  publish(objects / recipe.links.front().output, worker.native_host());
  if (recipe.links.size() > 1)
    publish(objects / recipe.links.back().output, worker.python_module());
}

[[noreturn]] void give_up(const TorchPackage& torch, const FailedStep& failed,
                          const fs::path& log) {
  write_file(log, fmt::format("{}\n{}", shell_line(failed.step.arguments), failed.printed));
  const std::vector<std::string_view> lines = split_lines(failed.printed);
  const auto error = std::ranges::find_if(lines, [](std::string_view line) {
    return line.find("error") != line.npos || line.find("undefined") != line.npos;
  });
  throw UserError(
      ExitCode::NotRun,
      "Kettle's worker cannot be built for torch {}: {} {}.{}\nIt needs GCC 11 or later, "
      "which CXX can name. All that was printed is in {}",
      torch.version, failed.step.arguments.front(), failed.ending.describe(),
      error == lines.end() ? "" : "\n  " + std::string(*error), log.string());
}

void build(const TorchPackage& torch, BuildTools tools, const BuildCache::Entry& entry,
           const ShowStatus& show_status) {
  const fs::path objects = entry.folder / "objects";
  const fs::path log = entry.folder / "build.log";
  lay_out_inputs(objects);
  const std::string title = "building the worker for torch " + torch.version;

  Recipe recipe = make_recipe(torch, tools);
  std::optional<FailedStep> failed = run_steps(recipe, objects, title, show_status);
  if (failed && failed->step.arguments.front() == tools.nvcc) {
    tools.nvcc.reset();  // Kettle's own kernels only save time.
    recipe = make_recipe(torch, tools);
    failed = run_steps(recipe, objects, title, show_status);
  }
  if (!failed) publish(recipe, objects, worker_in(entry.folder));
  fs::remove_all(objects);  // After a failure too, in case one of them was its cause.
  if (failed) give_up(torch, *failed, log);
  fs::remove(log);
}

}  // namespace

BuiltWorker get_worker(const TorchPackage& torch, HostKind needed, const ShowStatus& show_status) {
  if (const auto found = find_worker(torch, needed)) return *found;
  const BuildTools tools = find_build_tools(torch);
  if (const std::string lack = tools.lack(needed); !lack.empty()) {
    throw UserError(ExitCode::NotRun, "{}", lack);
  }

  show_status("another Kettle is building the worker for torch " + torch.version);
  const BuildCache cache = worker_cache();
  const BuildCache::Entry entry = cache.open(key_for(torch));
  BuiltWorker worker = worker_in(entry.folder);
  if (!has_host(worker, needed)) {
    build(torch, tools, entry, show_status);
    cache.trim();
  }
  show_status("starting a worker");
  return worker;
}

WorkerState describe_worker(const TorchPackage& torch) {
  if (torch.version.empty()) return {"not built: it needs torch", ""};
  if (const auto found = find_worker(torch, HostKind::Python)) {
    return {fmt::format("built for this torch ({})", found->folder.string()), ""};
  }
  return {find_worker(torch, HostKind::Native) ? "built for native submissions only"
                                               : "not built yet: the first run builds it",
          find_build_tools(torch).lack(HostKind::Python)};
}

}  // namespace kettle
