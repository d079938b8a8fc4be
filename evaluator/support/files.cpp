#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>
#include <random>

#include "support/error.h"
#include "support/fd.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

Fd open_to_write(const fs::path& path, int flags) {
  return Fd(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
}

/// Takes the result of `open_to_write`, with its `errno` if that failed.
void fill(Fd file, std::string_view content, const fs::path& name) {
  const std::string action = "cannot write " + name.string();
  write_all(checked(file.get(), action), content, action);
  checked(file.close(), action);  // A network disk may say only now that it is full.
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  const std::string action = "cannot read " + path.string();
  // O_NONBLOCK, or opening a FIFO would wait for a writer.
  const Fd file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), action));
  struct stat status = {};
  checked(fstat(file.get(), &status), action);
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(action + ": it is not a regular file");

  const auto require_fitting = [&](std::size_t size) {
    if (size <= limit) return;
    throw std::runtime_error(fmt::format("{}: it is larger than {} bytes", action, limit));
  };
  require_fitting(status.st_size);
  std::string content;
  content.reserve(status.st_size);
  std::array<char, 1 << 16> buffer;
  while (const ssize_t count = checked(read(file.get(), buffer.data(), buffer.size()), action)) {
    content.append(buffer.data(), count);
    require_fitting(content.size());  // It may grow, and a file in /proc has no size.
  }
  return content;
}

std::optional<std::string> try_read_file(const fs::path& path) {
  try {
    return read_file(path);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void write_all(int file, std::string_view content, const std::string& action) {
  while (!content.empty()) {
    content.remove_prefix(checked(write(file, content.data(), content.size()), action));
  }
}

void write_file(const fs::path& path, std::string_view content) {
  fill(open_to_write(path, O_TRUNC), content, path);
}

bool create_file(const fs::path& path, std::string_view content) {
  Fd file = open_to_write(path, O_EXCL);
  if (!file && errno == EEXIST) return false;
  const bool was_created(file);
  try {
    fill(std::move(file), content, path);
  } catch (const std::system_error&) {
    if (was_created) unlink(path.c_str());
    throw;
  }
  return true;
}

void replace_file(const fs::path& path, std::string_view content) {
  const fs::path partial =
      path.parent_path() / fmt::format(".kettle-{}-{:x}", getpid(), std::random_device()());
  try {
    fill(open_to_write(partial, O_EXCL), content, path);
    if (struct stat old = {}; stat(path.c_str(), &old) == 0) chmod(partial.c_str(), old.st_mode);
    checked(rename(partial.c_str(), path.c_str()), "cannot write " + path.string());
  } catch (const std::system_error&) {
    unlink(partial.c_str());
    throw;
  }
}

fs::path final_path(const fs::path& path) {
  constexpr int max_links = 40;  // As in Linux.
  fs::path reached = fs::absolute(path);
  std::error_code error;
  for (int links = 0; links < max_links && fs::is_symlink(reached, error); ++links) {
    reached = reached.parent_path() / fs::read_symlink(reached);
  }
  fs::path resolved = fs::weakly_canonical(reached, error);
  return error ? reached : resolved;
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  if (fs::exists(one, ignored)) return fs::equivalent(one, other, ignored);
  return !fs::exists(other, ignored) && final_path(one) == final_path(other);
}

std::string file_stamp(const fs::path& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

std::optional<fs::path> find_program(const std::string& name) {
  const auto if_executable = [](const fs::path& path) -> std::optional<fs::path> {
    if (access(path.c_str(), X_OK) != 0 || fs::is_directory(path)) return std::nullopt;
    return fs::absolute(path);
  };
  if (name.find('/') != std::string::npos) return if_executable(name);
  const std::string search_path = environment_variable("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split(search_path, ':')) {
    if (auto program = if_executable(fs::path(folder) / name)) return program;
  }
  return std::nullopt;
}

}  // namespace kettle
