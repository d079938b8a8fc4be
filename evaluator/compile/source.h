#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/directives.h"
#include "support/files.h"

namespace kettle {

enum class Language : std::uint8_t {
  Python,
  /// A `.cu`, or a `.cpp` that includes CUDA's headers or gives flags for nvcc.
  Cuda,
  /// A `.cpp` that runs on the CPU.
  Cpp,
  Library,
};

/// A submission as it was when the command read it.
struct Source {
  /// As the user spelt it.
  fs::path path;
  Language language = Language::Python;
  /// Without a BOM, and with LF line endings. Empty for a library.
  std::string text;
  /// Of the file's own bytes.
  std::string hash;
  Directives directives;
  /// From its `// kettle: nvcc ...` or `// kettle: c++ ...` lines.
  std::vector<std::string> flags;

  bool is_compiled() const { return language == Language::Cuda || language == Language::Cpp; }

  /// With the folder's links and dots resolved, but the file's own name kept.
  fs::path absolute_path() const {
    return fs::weakly_canonical(fs::absolute(path).parent_path()) / path.filename();
  }
};

struct Include {
  std::string name;
  bool is_quoted = false;
};

/// What a line of C++ includes, if it is an `#include` of a plain name.
std::optional<Include> read_include(std::string_view line);

/// A result's `source_hash`, for a file of these bytes.
std::string source_hash(std::string_view bytes);

/// Throws a usage error if the file cannot be read, or is no kind of submission.
Source read_source(const fs::path& path);

}  // namespace kettle
