#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/environment.h"
#include "support/file_digests.h"

namespace kettle {

/// All that went into a build, and what it made. While each is as it was, building again would
/// make the same.
struct Manifest {
  /// A path that the build read, looked for or made.
  struct File {
    std::string path;
    /// Spares reading a file that has not been touched. Empty where it could not be trusted.
    std::string stamp;
    std::string content;

    static File as_it_is(const fs::path& path);
    bool is_unchanged() const;
  };

  /// From `build_recipe`.
  std::string recipe;
  /// Empty if they are not all known, and the build must not be used again.
  std::vector<File> files;
  /// Those of them that a user might edit or add.
  FileDigests users_files;

  double seconds = 0;
  std::string warnings;
  std::string compiler_version;

  /// Adds all that went into a build whose product this one used.
  void depend_on(const Manifest& part);

  /// The manifest in `file`, if it has this recipe and none of its files has changed.
  static std::optional<Manifest> load_if_current(const fs::path& file, const std::string& recipe);
  void save(const fs::path& file) const;
};

/// A digest of what decides a build besides files: where it runs, its commands, the variables that
/// compilers read, and which programs PATH gives them.
std::string build_recipe(const fs::path& folder, std::string_view commands,
                         const Environment& environment);

}  // namespace kettle
