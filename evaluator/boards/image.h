#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace kettle {

/// What is installed where a board runs uploads.
struct Image {
  std::string python;
  /// When its description was read.
  std::string date;
  /// Besides Python's own.
  std::vector<std::string> modules;
  /// Of some other Python's standard library.
  std::vector<std::string> lacking_standard_modules;
  /// Patterns, as a shell has them.
  std::vector<std::string> headers;
  std::vector<std::string> libraries;

  bool has_module(const std::string& name) const;
  bool lacks_standard_module(const std::string& name) const;
  /// As an `#include` names it.
  bool has_header(const std::string& name) const;
  /// As `-l` names it.
  bool has_library(const std::string& name) const;
};

/// That of a board's GPU, from `task_specs/runners.yml`. Nothing if it is not known.
std::optional<Image> find_image(const fs::path& task_specs, std::string_view gpu);

}  // namespace kettle
