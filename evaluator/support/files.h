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

/// Writes all of `content` to an open file. Throws `std::system_error`, which starts with `action`.
void write_all(int file, std::string_view content, const std::string& action);

/// Like `write_file`, but false, with nothing done, if the name is taken, even by a broken link.
bool create_file(const fs::path& path, std::string_view content);

/// Writes by rename, so that a reader or a crash meets the old content or the new, never a mix.
/// The old file's permissions stay.
void replace_file(const fs::path& path, std::string_view content);

/// The absolute path that writing to `path` would reach, through any links, even broken ones.
fs::path final_path(const fs::path& path);

/// Whether writing to the one would write to the other. Neither need exist.
bool is_same_file(const fs::path& one, const fs::path& other);

/// Text that changes whenever the file is written or replaced. Empty if it is missing.
std::string file_stamp(const fs::path& path);

/// The first executable called `name` on PATH, or `name` itself if it has a slash and is one.
std::optional<fs::path> find_program(const std::string& name);

}  // namespace kettle
