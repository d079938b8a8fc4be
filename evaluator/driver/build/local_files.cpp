#include "driver/build/local_files.h"

#include <algorithm>
#include <array>
#include <set>

#include "driver/build/toolchain.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_files = 10'000;
constexpr std::size_t max_bytes = std::size_t{256} << 20;

/// How their names start. Kettle's own header is packed apart.
constexpr std::array not_local = {
    "commondx/", "cub/",     "cublasdx", "cuda/", "cufftdx", "curanddx",           "cusolverdx",
    "cute/",     "cutlass/", "nvcompdx", "nv/",   "thrust/", "kettle/submission.h"};

bool is_on_the_board(std::string_view name) {
  return std::ranges::any_of(not_local, [&](const char* start) { return name.starts_with(start); });
}

bool is_systems(const fs::path& folder) {
  return folder.native().starts_with("/usr/include") ||
         folder.native().starts_with("/usr/local/cuda");
}

std::string read_header(const fs::path& path) {
  try {
    return with_lf_endings(without_bom(read_file(path, max_bytes)));
  } catch (const std::runtime_error& error) {
    throw UserError(ExitCode::Usage, "{}", error.what());
  }
}

/// Empty if it is not local. Notes the folder that it is found in.
fs::path resolve(const Include& include, const fs::path& includer,
                 const std::vector<fs::path>& folders, std::set<fs::path>& used_folders) {
  const fs::path beside = includer.parent_path() / include.name;
  if (include.is_quoted && fs::is_regular_file(beside)) return beside.lexically_normal();
  for (const fs::path& folder : folders) {
    if (is_systems(folder) || !fs::is_regular_file(folder / include.name)) continue;
    used_folders.insert(folder);
    return (folder / include.name).lexically_normal();
  }
  return {};
}

}  // namespace

LocalFiles find_local_files(const Source& source) {
  const fs::path own_folder = source.absolute_path().parent_path();
  LocalFiles local = {.files = {{source.absolute_path(), source.text}}};
  std::vector<fs::path> folders = {own_folder};
  for (const auto& [option, value] : parse_flags(source.flags)) {
    if (option == "-I") {
      folders.push_back((own_folder / value / "").lexically_normal().parent_path());
    } else {
      local.flags.push_back(option + value);
    }
  }

  std::set<fs::path> used_folders = {own_folder};
  std::set<fs::path> listed = {source.absolute_path()};
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < local.files.size(); ++i) {
    const LocalFile includer = local.files[i];  // A copy, since the list grows.
    for (const std::string_view line : split_lines(includer.text)) {
      const auto include = read_include(line);
      if (!include || is_on_the_board(include->name) || include->name.starts_with('/')) continue;
      const fs::path path = resolve(*include, includer.path, folders, used_folders);
      if (path.empty() || !listed.insert(path).second) continue;
      local.files.push_back({path, read_header(path)});
      bytes += local.files.back().text.size();
      if (local.files.size() > max_files || bytes > max_bytes) {
        throw UserError(ExitCode::Usage, "{} includes more than {} local headers, or {} of them",
                        source.path.string(), max_files, binary_size(max_bytes));
      }
    }
  }
  for (const fs::path& folder : folders) {
    (used_folders.contains(folder) ? local.include_folders : local.other_folders).push_back(folder);
  }
  return local;
}

}  // namespace kettle
