#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kettle {

namespace fs = std::filesystem;

/// Reads a regular file. Throws `std::runtime_error`, with a message fit for users, if it cannot
/// be read or holds more than `limit` bytes.
std::string read_file(const fs::path& path, std::size_t limit = std::size_t{1} << 30);

/// The same, for files that may well be missing.
std::optional<std::string> try_read_file(const fs::path& path);

void write_file(const fs::path& path, std::string_view content);

/// Writes by rename, so that a reader or a crash meets the old content or the new, never a mix.
void replace_file(const fs::path& path, std::string_view content);

/// Throws a usage error now, rather than after a long run, if the file that `option` names could
/// not be written.
void require_writable(std::string_view option, const fs::path& path);

/// Text that changes whenever the file is written or replaced. Empty if it is missing.
std::string file_stamp(const fs::path& path);

/// The first executable called `name` on PATH, or `name` itself if it has a slash and is one.
std::optional<fs::path> find_program(const std::string& name);

/// A fresh folder, removed with its contents on destruction.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace kettle
