#include "cli/output_file.h"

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

OutputFile::OutputFile(std::string_view option, std::string path) : path_(std::move(path)) {
  if (path_.empty() || is_stdout()) return;
  if (looks_like_input(path_)) {
    throw UserError(ExitCode::Usage, "{} would overwrite {}: give it another path", option, path_);
  }
  require_writable(option, path_);
}

void OutputFile::write(std::string_view document) const {
  if (path_.empty()) return;
  if (is_stdout()) {
    std::fwrite(document.data(), 1, document.size(), stdout);
    checked(std::fflush(stdout), "cannot write to stdout");
    return;
  }
  // Renaming would replace a link, pipe or device instead of writing to it.
  const fs::file_status status = fs::symlink_status(path_);
  const bool can_rename = (!fs::exists(status) || fs::is_regular_file(status)) &&
                          access(fs::absolute(path_).parent_path().c_str(), W_OK) == 0;
  (can_rename ? replace_file : write_file)(path_, document);
}

}  // namespace kettle
