#pragma once

#include <string>
#include <vector>

#include "driver/build/source.h"

namespace kettle {

struct LocalFile {
  /// Absolute, with no dots.
  fs::path path;
  /// Without a BOM, and with LF line endings.
  std::string text;
};

/// What a native source needs that the board does not have.
struct LocalFiles {
  /// The source, and then each header that it may include, whatever the preprocessor decides.
  std::vector<LocalFile> files;
  /// The source's own folder, and those of its -I folders that hold any of these.
  std::vector<fs::path> include_folders;
  /// Its other -I folders: the system's, or ones that stand in for what the board has.
  std::vector<fs::path> other_folders;
  /// Its flags, without those folders.
  std::vector<std::string> flags;
};

/// Reads `#include` lines as text, and so needs no compiler. Headers that the board's image has,
/// such as CUB's, CUTLASS's and MathDx's, are left out wherever they are.
LocalFiles find_local_files(const Source& source);

}  // namespace kettle
