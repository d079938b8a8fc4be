#include "driver/pack/packed_text.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "driver/build/toolchain.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/json.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr const char* bridge_name = "kettle_bridge.cpp";

/// JSON's strings are Python's too.
std::string python_string(const std::string& text) {
  return to_text(text);
}

/// Where each file goes in the build folder. They keep their places relative to one another, so no
/// `#include` has to change, and show nothing of the folders above them.
class Layout {
 public:
  explicit Layout(const LocalFiles& local) : root_(local.include_folders.front()) {
    for (const LocalFile& file : local.files) widen_to(file.path);
    for (const fs::path& folder : local.include_folders) widen_to(folder);
  }

  std::string place_of(const fs::path& path) const {
    return path == root_ ? fs::path("source") : "source" / path.lexically_relative(root_);
  }

 private:
  void widen_to(const fs::path& path) {
    while (*path.lexically_relative(root_).begin() == "..") root_ = root_.parent_path();
  }

  fs::path root_;
};

void require_portable(const Source& source, const LocalFiles& local) {
  for (const std::string& flag : local.flags) {
    const bool is_local_folder = flag.starts_with("-L") && !flag.starts_with("-L/usr/");
    if (is_local_folder || flag.ends_with(".a") || flag.ends_with(".so") || flag.ends_with(".o")) {
      throw UserError(ExitCode::Refused, "{} links with {}, which the board will not have",
                      source.path.string(), flag);
    }
  }
  for (const LocalFile& file : local.files) {
    for (const std::string_view line : split_lines(file.text)) {
      const auto include = read_include(line);
      if (!include || !include->name.starts_with('/') || include->name.starts_with("/usr/"))
        continue;
      throw UserError(ExitCode::Refused, "{} includes {}: give that a relative path, to pack it",
                      file.path.string(), include->name);
    }
  }
}

std::string directive_lines(const PackOptions& options) {
  return fmt::format("#!POPCORN leaderboard {}\n{}", options.board,
                     options.gpu.empty() ? "" : fmt::format("#!POPCORN gpu {}\n", options.gpu));
}

/// The last line, by which an edit shows.
std::string seal_of(std::string_view text) {
  return fmt::format("# As packed: {}\n", digest(text));
}

/// Replaces the line that starts with `start`, which the launcher must have.
void set_line(std::string& text, std::string_view start, const std::string& line) {
  const std::size_t at = text.find(fmt::format("\n{}", start));
  if (at == std::string::npos) throw std::logic_error("the launcher has changed");
  text.replace(at + 1, text.find('\n', at + 1) - (at + 1), line);
}

}  // namespace

std::string python_block(std::string_view text) {
  const bool can_be_raw = text.ends_with('\n') && text.find("'''") == std::string_view::npos;
  if (can_be_raw) return fmt::format("r'''\n{}'''", text);
  return fmt::format("'''\n{}'''", replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'"));
}

bool is_as_packed(std::string_view text) {
  const std::size_t size = seal_of("").size();
  return text.size() > size && text.ends_with(seal_of(text.substr(0, text.size() - size)));
}

std::string packed_text(const Source& source, const LocalFiles& local, const PackOptions& options) {
  require_portable(source, local);
  const bool is_cuda = source.language == Language::Cuda;
  const Layout layout(local);
  const std::string main = layout.place_of(local.include_folders.front() /
                                           (is_cuda ? "submission.cu" : "submission.cpp"));

  std::string files = "FILES = {}\n";
  const auto add_file = [&](const std::string& name, std::string_view text) {
    files += fmt::format("\nFILES[{}] = {}\n", python_string(name), python_block(text));
  };
  for (const LocalFile& file : local.files) {
    add_file(&file == &local.files.front() ? main : layout.place_of(file.path), file.text);
  }
  files += "\n# Kettle's own two files.\n";
  add_file("kettle/submission.h", read_file(options.include_folder / "kettle/submission.h"));
  add_file(bridge_name, read_file(options.launcher_folder / bridge_name));

  std::vector<std::string> flags = {main, bridge_name, "-I.", "-Ikettle"};
  for (const fs::path& folder : local.include_folders)
    flags.push_back("-I" + layout.place_of(folder));
  append(flags, standard_flags(source, "{arch}"));
  append(flags, local.flags);
  std::ranges::transform(flags, flags.begin(), python_string);

  // From the bottom up, so that nothing is looked for in the user's own text.
  std::string text = read_file(options.launcher_folder / "launcher.py");
  set_line(text, "FLAGS:", fmt::format("FLAGS = [\n    {},\n]", fmt::join(flags, ",\n    ")));
  set_line(text, "DEVICE =", is_cuda ? R"(DEVICE = "cuda")" : R"(DEVICE = "cpu")");
  set_line(text, "FILES:", files);
  text.insert(0, directive_lines(options));

  // The server reads the first directives, and popcorn-cli the last: those in the source, so far.
  const Directives last = read_directives(text);
  const bool names_other_gpu = !options.gpu.empty() && last.gpus != std::vector{options.gpu};
  if (last.board != options.board || names_other_gpu) text += '\n' + directive_lines(options);
  return text + seal_of(text);
}

}  // namespace kettle
