#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "boards/directives.h"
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
  /// The file's own, which `hash` is of.
  std::shared_ptr<const std::string> bytes;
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

/// Eight times what the server takes. A library may have up to 1 GiB.
inline constexpr std::size_t max_source_bytes = std::size_t{8} << 20;

/// Throws a usage error if the file cannot be read, or is too large.
std::string read_submission(const fs::path& path);

/// Throws a usage error if it is no kind of submission.
Source parse_source(const fs::path& path, std::string bytes);

/// Both of those. A command calls it once for each file, so that a save cannot come between what it
/// judges and what it reports.
Source read_source(const fs::path& path);

/// `source` with other text, and the flags that this gives. Its bytes keep the old ones' BOM and,
/// line for line, their line endings.
Source with_text(const Source& source, std::string_view text);

}  // namespace kettle
