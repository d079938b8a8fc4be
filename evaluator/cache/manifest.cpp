#include "cache/manifest.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <tuple>

#include "support/digest.h"
#include "support/fields.h"

namespace kettle {

KETTLE_FIELDS(Manifest::File, path, stamp, content)
KETTLE_FIELDS(Manifest, recipe, files, users_files, seconds, warnings, compiler_version)

namespace {

/// Some disks keep times to the second, so a file this new could change again and keep its stamp.
constexpr std::time_t settling_seconds = 2;

constexpr auto compiler_variables = std::to_array<std::string_view>(
    {"CC", "COMPILER_PATH", "CPATH", "CPLUS_INCLUDE_PATH", "CUDA_HOME", "CUDAFE_FLAGS", "CXX",
     "C_INCLUDE_PATH", "GCC_EXEC_PREFIX", "INCLUDES", "LD_LIBRARY_PATH", "LD_RUN_PATH", "LIBRARIES",
     "LIBRARY_PATH", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "PTXAS_FLAGS"});

constexpr std::array programs_on_path = {"as", "c++", "cc", "g++", "gcc", "ld", "nvcc"};

}  // namespace

Manifest::File Manifest::File::as_it_is(const fs::path& path) {
  struct stat status = {};
  const bool has_settled =
      stat(path.c_str(), &status) == 0 && std::time(nullptr) - status.st_ctime > settling_seconds;
  return {path, has_settled ? file_stamp(path) : "", content_digest(path)};
}

bool Manifest::File::is_unchanged() const {
  return (!stamp.empty() && file_stamp(path) == stamp) || content_digest(path) == content;
}

void Manifest::depend_on(const Manifest& part) {
  users_files.insert(part.users_files.begin(), part.users_files.end());
  if (files.empty() || part.files.empty()) return files.clear();
  files.insert(files.end(), part.files.begin(), part.files.end());
  const auto state = [](const File& file) { return std::tie(file.path, file.content); };
  std::ranges::sort(files, {}, state);
  files.erase(std::ranges::unique(files, {}, state).begin(), files.end());
}

std::optional<Manifest> Manifest::load_if_current(const fs::path& file, const std::string& recipe) {
  try {
    auto manifest = nlohmann::json::from_cbor(try_read_file(file).value_or("")).get<Manifest>();
    const bool is_current = manifest.recipe == recipe && !manifest.files.empty() &&
                            std::ranges::all_of(manifest.files, &File::is_unchanged);
    return is_current ? std::optional(std::move(manifest)) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void Manifest::save(const fs::path& file) const {
  std::string bytes;  // CBOR, since a path need not be UTF-8.
  nlohmann::json::to_cbor(*this, bytes);
  replace_file(file, bytes);
}

std::string build_recipe(const fs::path& folder, std::string_view commands,
                         const Environment& environment) {
  Fingerprint recipe;
  recipe.add(folder.native()).add(commands);
  for (const auto& [name, value] : environment) {
    if (std::ranges::count(compiler_variables, name) > 0) recipe.add(name).add(value);
  }
  for (const char* name : programs_on_path) {
    const fs::path program = find_program(name).value_or("");
    recipe.add(program.native()).add(file_stamp(program));
  }
  return recipe.hex();
}

}  // namespace kettle
