#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.h"

namespace kettle {

/// Something outside a submission that it imports, includes, links or opens.
struct Dependency {
  enum class Kind : std::uint8_t {
    Package,
    /// Of this machine's Python.
    StandardModule,
    /// A module beside the file, and any other file there.
    NeighbouringModule,
    NeighbouringFile,
    RelativeImport,
    Header,
    Library,
  };

  Kind kind = Kind::Package;
  std::string name;
  int line = 0;
  /// Whether it may well run without this: it asks first, catches the lack, or never comes there.
  bool is_guarded = false;
};

/// What a Python submission shows without being run.
struct SubmissionOutline {
  /// Why the board's Python could not import `custom_kernel` from it. Empty if it could.
  std::string fault;
  int fault_line = 0;
  /// Whether this machine's Python is too old for its syntax.
  bool needs_newer_python = false;
  /// Its modules and files.
  std::vector<Dependency> dependencies;
  /// Whether it catches the failure of each of its extensions' builds.
  bool are_builds_guarded = false;
};

/// `text` is UTF-8, and is taken for that of `file`.
SubmissionOutline outline_submission(const fs::path& file, std::string_view text);

}  // namespace kettle
