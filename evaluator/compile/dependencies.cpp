#include "compile/dependencies.h"

#include <fmt/core.h>

#include "support/digest.h"
#include "support/text.h"

namespace kettle {
namespace {

/// A larger file, such as a CUDA library, is known by its stamp alone.
constexpr std::uintmax_t max_hashed_bytes = 1 << 20;

std::string content_digest(const fs::path& file) {
  std::error_code ignored;
  if (fs::file_size(file, ignored) > max_hashed_bytes) return {};
  const auto content = try_read_file(file);
  return content ? digest(*content) : "";
}

}  // namespace

std::vector<fs::path> prerequisites(std::string_view text) {
  const std::string joined = replace_all(text, "\\\n", " ");
  std::string_view rule = std::string_view(joined).substr(0, joined.find('\n'));
  rule.remove_prefix(rule.find(':') + 1);

  // No path holds a newline here, so one can stand in for each escaped space.
  const std::string spaced = replace_all(rule, "\\ ", "\n");
  std::vector<fs::path> files;
  for (const std::string_view word : split(spaced, ' ')) {
    if (word.empty()) continue;
    files.emplace_back(
        replace_all(replace_all(replace_all(word, "\n", " "), "\\#", "#"), "$$", "$"));
  }
  return files;
}

std::string write_manifest(const std::vector<fs::path>& files) {
  std::string manifest;
  for (const fs::path& file : files) {
    const std::string stamp = file_stamp(file);
    manifest += fmt::format("{}\t{}\t{}\n", stamp, content_digest(file), file.string());
  }
  return manifest;
}

std::optional<std::vector<fs::path>> unchanged_files(std::string_view manifest) {
  std::vector<fs::path> files;
  for (const std::string_view line : split_lines(manifest)) {
    const auto fields = split(line, '\t');
    if (fields.size() != 3) return std::nullopt;
    const fs::path& file = files.emplace_back(fields[2]);
    if (file_stamp(file) == fields[0]) continue;
    if (fields[1].empty() || content_digest(file) != fields[1]) return std::nullopt;
  }
  return files;
}

}  // namespace kettle
