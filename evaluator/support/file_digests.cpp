#include "support/file_digests.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "support/digest.h"

namespace kettle {
namespace {

/// CUDA's libraries run to hundreds of megabytes each.
constexpr off_t max_hashed_bytes = 16 << 20;

// Not all of /usr: containers often keep the user's work in /usr/src.
constexpr auto system_folders = std::to_array<std::string_view>(
    {"/bin/", "/dev/", "/etc/", "/lib/", "/lib64/", "/proc/", "/sbin/", "/sys/", "/usr/bin/",
     "/usr/include/", "/usr/lib", "/usr/local/bin/", "/usr/local/cuda", "/usr/local/include/",
     "/usr/local/lib", "/usr/sbin/", "/usr/share/"});

}  // namespace

std::string content_digest(const fs::path& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return {};
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? "folder" : "special";
  if (status.st_size > max_hashed_bytes) return file_stamp(path);
  const auto content = try_read_file(path);
  return content ? digest(*content) : "unreadable";
}

bool is_system_path(std::string_view path) {
  return std::ranges::any_of(system_folders,
                             [&](auto folder) { return path.starts_with(folder); }) ||
         path.find("/site-packages/") != path.npos || path.find("/dist-packages/") != path.npos;
}

}  // namespace kettle
