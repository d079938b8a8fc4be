#include "driver/remote/parcel.h"

#include "support/digest.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {

Parcel::Parcel() : layout_{.working_folder = fs::current_path()} {
  add_way_to(layout_.working_folder);
}

fs::path Parcel::add_way_to(const fs::path& path) {
  fs::path reached;
  for (const fs::path& step : layout_.working_folder / path) {
    if (step.empty() || step == ".") continue;
    reached = step == ".." ? reached.parent_path() : reached / step;
    if (fs::is_symlink(reached)) {
      const fs::path target = add_way_to(fs::canonical(reached));
      layout_.links[reached] = target;
      reached = target;
    } else if (fs::is_directory(reached)) {
      layout_.folders.insert(reached);
    }
  }
  return reached;
}

const std::string* Parcel::add(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::is_directory(status) && !fs::is_regular_file(status)) return nullptr;
  const fs::path file = add_way_to(path);
  if (fs::is_directory(status) || has(file)) return nullptr;

  bytes_ += fs::file_size(file);
  if (bytes_ > max_bytes || layout_.files.size() == max_files) {
    throw UserError(ExitCode::Usage, "with {}, there are more than {} files or {} to send",
                    path.string(), max_files, binary_size(max_bytes));
  }
  try {
    std::string bytes = read_file(path);
    const std::string& name = layout_.files[file] = digest(bytes);
    return &contents_.try_emplace(name, std::move(bytes)).first->second;
  } catch (const std::runtime_error& error) {
    throw UserError(ExitCode::Usage, "{}", error.what());
  }
}

}  // namespace kettle
