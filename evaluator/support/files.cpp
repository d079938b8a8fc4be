#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>

#include "support/error.h"
#include "support/fd.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {

std::string read_file(const fs::path& path, std::size_t limit) {
  const std::string action = "cannot read " + path.string();
  // O_NONBLOCK, or opening a FIFO would wait for a writer.
  const Fd file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), action));
  struct stat status = {};
  checked(fstat(file.get(), &status), action);
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(action + ": it is not a regular file");

  std::string content;
  std::array<char, 1 << 16> buffer;
  while (const ssize_t count = checked(read(file.get(), buffer.data(), buffer.size()), action)) {
    content.append(buffer.data(), count);
    if (content.size() > limit) {
      throw std::runtime_error(fmt::format("{}: it is larger than {} bytes", action, limit));
    }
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

void write_file(const fs::path& path, std::string_view content) {
  const std::string action = "cannot write " + path.string();
  const Fd file(
      checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), action));
  while (!content.empty()) {
    content.remove_prefix(checked(write(file.get(), content.data(), content.size()), action));
  }
}

void replace_file(const fs::path& path, std::string_view content) {
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), getpid());
  try {
    write_file(partial, content);
    fs::rename(partial, path);
  } catch (const std::system_error&) {
    unlink(partial.c_str());
    throw;
  }
}

void require_writable(std::string_view option, const fs::path& path) {
  const fs::path needed = fs::exists(path) ? path : fs::absolute(path).parent_path() / "";
  if (fs::is_directory(path) || access(needed.c_str(), W_OK) != 0) {
    throw UserError(ExitCode::Usage, "{}: cannot write {}", option, path.string());
  }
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

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent) / "kettle-XXXXXX";
  checked(mkdtemp(name.data()) ? 0 : -1, "cannot create a folder in " + parent.string());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace kettle
