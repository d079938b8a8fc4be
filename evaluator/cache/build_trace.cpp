#include "cache/build_trace.h"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "cache/trace_format.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr const char* log_name = "trace";

struct Accesses {
  /// Each path's stamp when it was first looked up.
  std::map<std::string, std::string> looked_up;
  std::set<std::string> written;
};

Accesses read_log(std::string_view log) {
  Accesses accesses;
  for (const std::string_view entry : split(log, '\0')) {
    const std::size_t space = entry.find(' ');
    if (space == entry.npos) continue;
    const std::string_view path = entry.substr(space + 1);
    if (path.starts_with("/proc/") || path.starts_with("/sys/") || path.starts_with("/dev/fd/"))
      continue;
    if (entry.front() == trace_format::written) {
      accesses.written.emplace(path);
    } else {
      accesses.looked_up.emplace(path, entry.substr(1, space - 1));
    }
  }
  return accesses;
}

/// Remembers what it learns of folders, since thousands of paths share a few dozen.
class Folders {
 public:
  /// Its first part that is missing, which stands for all the paths through it.
  fs::path shortest_missing(fs::path path) {
    while (real(path.parent_path()).empty()) path = path.parent_path();
    return path;
  }

  /// With its folder's links and dots resolved.
  fs::path resolved(const fs::path& path) { return real(path.parent_path()) / path.filename(); }

 private:
  /// Empty if it is missing.
  const fs::path& real(const fs::path& folder) {
    const auto [entry, is_new] = real_.try_emplace(folder.native());
    if (std::error_code ignored; is_new) entry->second = fs::canonical(folder, ignored);
    return entry->second;
  }

  std::map<std::string, fs::path> real_;
};

bool is_inside(const fs::path& path, const fs::path& folder) {
  return path.native().starts_with((folder / "").native());
}

}  // namespace

BuildTrace::BuildTrace(const fs::path& tracer, const fs::path& build_folder)
    : build_folder_(fs::canonical(build_folder)),
      scratch_(build_folder_),
      scratch_handle_(checked(open(scratch_.path().c_str(), O_RDONLY | O_CLOEXEC),
                              "cannot open " + scratch_.path().string())),
      tracer_(
          checked(open(tracer.c_str(), O_RDONLY | O_CLOEXEC), "cannot open " + tracer.string())) {
  TemporaryFolder::remove_abandoned(build_folder_);
  write_file(scratch_.path() / log_name, "");
}

Environment BuildTrace::applied_to(Environment environment) const {
  std::string& preloaded = environment["LD_PRELOAD"];
  preloaded += (preloaded.empty() ? "" : ":") + tracer_.path();
  environment["TMPDIR"] = temporary_folder();
  environment[trace_format::log_variable] = fs::path(temporary_folder()) / log_name;
  environment["CCACHE_DISABLE"] = "1";  // On a hit, ccache looks for no header that was missing.
  environment.erase("PWD");             // Shells look these up, and they differ from run to run.
  environment.erase("OLDPWD");
  return environment;
}

Manifest BuildTrace::finish(const fs::path& product, bool only_links) const {
  const Accesses accesses = read_log(try_read_file(scratch_.path() / log_name).value_or(""));
  Folders folders;
  std::set<fs::path> written;
  for (const std::string& path : accesses.written) written.insert(folders.resolved(path));

  Manifest manifest;
  std::set<fs::path> listed;
  bool is_steady = true;
  bool read_a_header = false;
  for (const auto& [name, stamp] : accesses.looked_up) {
    const fs::path path = stamp.empty() ? folders.shortest_missing(name) : fs::path(name);
    const fs::path real = folders.resolved(path);
    if (written.contains(real) || is_inside(real, scratch_.path()) || !listed.insert(path).second)
      continue;
    const Manifest::File& file = manifest.files.emplace_back(Manifest::File::as_it_is(path));
    if (file.content == "folder" || file.content == "special") continue;
    is_steady &= file_stamp(name) == stamp;
    read_a_header |= !stamp.empty() && name.ends_with(".h");
    if (!is_system_path(real.native()) && !is_inside(real, build_folder_)) {
      manifest.users_files[real] = file.content;
    }
  }
  // A statically linked compiler or linker loads no tracer.
  const bool was_watched =
      (only_links || read_a_header) && std::ranges::any_of(written, [&](const fs::path& path) {
        return path.extension() == product.extension();
      });
  if (product.empty() || !is_steady || !was_watched) {
    manifest.files.clear();
  } else {
    manifest.files.push_back(Manifest::File::as_it_is(product));
  }
  return manifest;
}

}  // namespace kettle
