#include "support/folders.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "support/text.h"

namespace kettle {
namespace {

fs::path choose_runtime_folder() {
  if (const auto chosen = environment_variable("KETTLE_RUNTIME_DIR")) return fs::absolute(*chosen);
  // Batch jobs and `su` often inherit an XDG_RUNTIME_DIR that they cannot use.
  const auto shared = environment_variable("XDG_RUNTIME_DIR");
  if (shared && access(shared->c_str(), W_OK) == 0) return fs::absolute(*shared) / "kettle";
  return fmt::format("/tmp/kettle-{}", geteuid());
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

std::int64_t environment_count(const char* name, std::int64_t fallback) {
  const auto text = environment_variable(name);
  if (!text) return fallback;
  const auto count = parse_integer(*text);
  if (!count || *count < 0 || *count > INT32_MAX) {
    throw UserError(ExitCode::Usage, "{} must be a whole number, not '{}'", name, *text);
  }
  return *count;
}

fs::path install_prefix() {
  static const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return prefix;
}

fs::path cache_folder() {
  if (const auto chosen = environment_variable("KETTLE_CACHE_DIR")) return fs::absolute(*chosen);
  if (const auto base = environment_variable("XDG_CACHE_HOME"))
    return fs::absolute(*base) / "kettle";
  if (const auto home = environment_variable("HOME")) return fs::absolute(*home) / ".cache/kettle";
  return runtime_folder() / "cache";
}

fs::path data_folder() {
  if (const auto chosen = environment_variable("KETTLE_DATA_DIR")) return fs::absolute(*chosen);
  if (const auto base = environment_variable("XDG_DATA_HOME"))
    return fs::absolute(*base) / "kettle";
  if (const auto home = environment_variable("HOME"))
    return fs::absolute(*home) / ".local/share/kettle";
  throw UserError(ExitCode::Usage, "neither HOME nor KETTLE_DATA_DIR is set");
}

fs::path usable_cache_folder(const char* name) {
  fs::path folder = cache_folder() / name;
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
  if (error) throw unusable_folder(cache_folder(), "Kettle's cache", "KETTLE_CACHE_DIR", error);
  return folder;
}

UserError unusable_folder(const fs::path& folder, const char* contents, const char* variable,
                          std::error_code cause) {
  return {ExitCode::Usage, "cannot keep {} in {}: {}. Set {} to a folder that you can write to",
          contents,        folder.string(),
          cause.message(), variable};
}

fs::path runtime_folder() {
  fs::path folder = choose_runtime_folder();
  mkdir(folder.c_str(), 0700);
  struct stat status = {};
  checked(lstat(folder.c_str(), &status), "cannot create " + folder.string());
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 0077) != 0) {
    throw std::runtime_error(folder.string() + " is not a folder that only you can open");
  }
  return folder;
}

}  // namespace kettle
