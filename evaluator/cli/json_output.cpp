#include "cli/json_output.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/files.h"

namespace kettle {
namespace {

/// `--json` with its path forgotten would take the next word, which may be a submission.
bool looks_like_input(const fs::path& path) {
  return fs::exists(path) && std::ranges::count(std::array{".py", ".cu", ".cuh", ".cpp", ".cc",
                                                           ".cxx", ".h", ".so", ".yml", ".yaml"},
                                                path.extension()) > 0;
}

}  // namespace

JsonOutput::JsonOutput(std::string path) : path_(std::move(path)) {
  if (path_.empty() || is_stdout()) return;
  if (looks_like_input(path_)) {
    throw UserError(ExitCode::Usage, "--json would overwrite {}: give it another path", path_);
  }
  const fs::path needed =
      fs::exists(path_) ? fs::path(path_) : fs::absolute(path_).parent_path() / "";
  if (fs::is_directory(path_) || access(needed.c_str(), W_OK) != 0) {
    throw UserError(ExitCode::Usage, "--json: cannot write {}", path_);
  }
}

void JsonOutput::write(std::string_view document) const {
  if (path_.empty()) return;
  if (is_stdout()) {
    std::fwrite(document.data(), 1, document.size(), stdout);
    checked(std::fflush(stdout), "cannot write the JSON");
    return;
  }
  // Renaming would replace a link, pipe or device instead of writing to it.
  const fs::file_status status = fs::symlink_status(path_);
  const bool can_rename = (!fs::exists(status) || fs::is_regular_file(status)) &&
                          access(fs::absolute(path_).parent_path().c_str(), W_OK) == 0;
  (can_rename ? replace_file : write_file)(path_, document);
}

}  // namespace kettle
