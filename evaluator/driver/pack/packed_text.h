#pragma once

#include <string>
#include <string_view>

#include "driver/build/local_files.h"

namespace kettle {

struct PackOptions {
  std::string board;
  /// Empty for no directive.
  std::string gpu;
  /// Hold kettle/submission.h, and the launcher with its bridge.
  fs::path include_folder;
  fs::path launcher_folder;
};

/// One Python file that holds `local`'s files as plain text, builds them and calls them.
/// Throws a `UserError` if the source needs something that cannot travel in it.
std::string packed_text(const Source& source, const LocalFiles& local, const PackOptions& options);

/// Whether `packed_text` made this, and nobody has edited it since.
bool is_as_packed(std::string_view text);

/// A Python expression for a newline and then `text`, with as little changed as can be.
std::string python_block(std::string_view text);

}  // namespace kettle
