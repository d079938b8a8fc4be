#include "driver/remote/mirror.h"

#include <chrono>
#include <ranges>

#include "support/digest.h"
#include "support/folders.h"

namespace kettle {
namespace {

constexpr std::chrono::days kept_for(14);

/// No such path can lead out of the mirror.
std::string plain_path(std::string path) {
  if (!path.starts_with('/') || fs::path(path).lexically_normal().native() != path)
    throw std::runtime_error(path + " is not a plain absolute path");
  return path;
}

std::optional<std::string> read_if_it_is(const std::string& wanted, const fs::path& file) {
  auto bytes = try_read_file(file);
  return bytes && digest(*bytes) == wanted ? bytes : std::nullopt;
}

}  // namespace

Mirror::Mirror() : received_(usable_cache_folder("received")) {
  const fs::path mirrors = fs::canonical(usable_cache_folder("mirrors"));
  for (int number = 0; !lock_ || !lock_->try_acquire(FileLock::Mode::Exclusive); ++number) {
    root_ = mirrors / fmt::format("{}.root", number);
    lock_.emplace(fs::path(root_).replace_extension(".lock"));
  }
  fs::create_directories(root_);
  fs::permissions(root_, fs::perms::owner_all);
  fs::permissions(received_, fs::perms::owner_all);
}

void Mirror::receive(const Contents& contents) const {
  for (const std::string& bytes : std::views::values(contents))
    replace_file(received_ / digest(bytes), bytes);
}

void Mirror::remove_all_but(const Layout& layout, const fs::path& folder) const {
  for (const auto& entry : std::vector(fs::directory_iterator(inside(folder)), {})) {
    const std::string path = folder / entry.path().filename();
    if (!entry.is_symlink() && entry.is_directory() && layout.folders.contains(path)) {
      remove_all_but(layout, path);
    } else if (entry.is_symlink() || !entry.is_regular_file() || !layout.files.contains(path)) {
      fs::remove_all(entry);
    }
  }
}

std::vector<std::string> Mirror::lay_out(const Layout& layout) const {
  remove_all_but(layout, "/");
  for (const std::string& folder : layout.folders)
    fs::create_directories(inside(plain_path(folder)));
  std::vector<std::string> missing;
  for (const auto& [path, wanted] : layout.files) {
    const fs::path file = inside(plain_path(path));
    if (read_if_it_is(wanted, file)) continue;
    if (const auto bytes = read_if_it_is(wanted, received_ / wanted)) {
      replace_file(file, *bytes);
    } else {
      missing.push_back(wanted);
    }
  }
  for (const auto& [link, target] : layout.links)
    fs::create_symlink(inside(plain_path(target)), inside(plain_path(link)));
  fs::current_path(inside(plain_path(layout.working_folder)));
  return missing;
}

fs::path Mirror::inside(const fs::path& path) const {
  return path.is_absolute() ? fs::path(root_.native() + path.native()) : path;
}

Work Mirror::inside(Work work) const {
  Request& request = work.request;
  for (fs::path* path : {&request.file, &request.problems, &request.task, &work.packed_name})
    *path = inside(*path);
  for (fs::path& folder : request.system_includes) {
    if (fs::exists(inside(folder))) folder = inside(folder);
  }
  for (std::string& name : work.files) name = inside(name);
  for (auto* places : {&work.compare.recalled, &work.compare.revisions}) {
    for (const auto& [name, place] : std::exchange(*places, {}))
      places->emplace(inside(name), inside(place));
  }
  return work;
}

bool Mirror::holds(const fs::path& path) const {
  return path.is_relative() || path.native().starts_with(root_.native() + '/');
}

void Mirror::trim_received() {
  std::error_code ignored;
  const auto oldest = fs::file_time_type::clock::now() - kept_for;
  for (const auto& entry : fs::directory_iterator(cache_folder() / "received", ignored)) {
    if (is_digest(entry.path().filename().native()) && entry.last_write_time(ignored) < oldest)
      fs::remove(entry, ignored);
  }
}

}  // namespace kettle
