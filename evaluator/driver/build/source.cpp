#include "driver/build/source.h"

#include <algorithm>
#include <cctype>

#include "support/digest.h"
#include "support/error.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_library_bytes = std::size_t{1} << 30;

Language language_of(const fs::path& path) {
  const std::string extension = lower_case(path.extension().native());
  if (extension == ".py") return Language::Python;
  if (extension == ".cu") return Language::Cuda;
  if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Language::Cpp;
  if (extension == ".so") return Language::Library;
  throw UserError(ExitCode::Usage, "{} is not a submission: expected a .py, .cu, .cpp or .so file",
                  path.string());
}

std::string normalised_text(const Source& source, std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw UserError(ExitCode::Usage, "{} is binary or UTF-16: save it as UTF-8",
                    source.path.string());
  }
  std::string text = with_lf_endings(without_bom(bytes));
  if (const auto bad = find_invalid_utf8(text); bad && source.language == Language::Python) {
    throw UserError(ExitCode::Usage, "{}:{}: this is not UTF-8, which the server requires",
                    source.path.string(), std::ranges::count(text.substr(0, *bad), '\n') + 1);
  }
  return text;
}

/// Splits at white space, except inside quotes. Nothing if a quote is left open.
std::optional<std::vector<std::string>> split_flags(std::string_view text) {
  std::vector<std::string> words(1);
  char open_quote = 0;
  for (const char c : text) {
    if (open_quote ? c == open_quote : c == '"' || c == '\'') {
      open_quote = open_quote ? '\0' : c;
    } else if (!open_quote && std::isspace(static_cast<unsigned char>(c))) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return open_quote ? std::nullopt : std::optional(words);
}

/// What follows `first` and then `second` at the start of `line`, with any white space between.
std::optional<std::string_view> after(std::string_view line, std::string_view first,
                                      std::string_view second) {
  for (const std::string_view prefix : {first, second}) {
    line = trim(line);
    if (!line.starts_with(prefix)) return std::nullopt;
    line.remove_prefix(prefix.size());
  }
  return trim(line);
}

bool includes_cuda(std::string_view line) {
  const auto include = read_include(line);
  return include &&
         std::ranges::any_of(std::array{"cuda.h", "cuda_", "cuda/", "cublas", "cudnn", "cub/"},
                             [&](const char* start) { return include->name.starts_with(start); });
}

void read_build_lines(Source& source) {
  int line_number = 0;
  for (const std::string_view line : split_lines(source.text)) {
    ++line_number;
    if (includes_cuda(line)) source.language = Language::Cuda;
    const auto rest = after(line, "//", "kettle:");
    if (!rest) continue;

    const auto words = split_flags(*rest);
    if (!words || words->empty() || (words->front() != "nvcc" && words->front() != "c++")) {
      throw UserError(ExitCode::Error,
                      "{}:{}: expected '// kettle: nvcc FLAGS' or '// kettle: c++ FLAGS', with "
                      "every quote closed",
                      source.path.string(), line_number);
    }
    if (words->front() == "nvcc") source.language = Language::Cuda;
    source.flags.insert(source.flags.end(), words->begin() + 1, words->end());
  }
}

}  // namespace

std::optional<Include> read_include(std::string_view line) {
  const std::string_view rest = after(line, "#", "include").value_or("");
  const bool is_quoted = rest.starts_with('"');
  const std::size_t end = rest.find(is_quoted ? '"' : '>', 1);
  if ((!is_quoted && !rest.starts_with('<')) || end == std::string_view::npos) return std::nullopt;
  return Include{std::string(rest.substr(1, end - 1)), is_quoted};
}

std::string source_hash(std::string_view bytes) {
  return "xxh128:" + digest(bytes);
}

std::string read_submission(const fs::path& path) {
  try {
    const bool is_library = lower_case(path.extension().native()) == ".so";
    return read_file(path, is_library ? max_library_bytes : max_source_bytes);
  } catch (const std::runtime_error& error) {
    throw UserError(ExitCode::Usage, "{}", error.what());
  }
}

Source parse_source(const fs::path& path, std::string bytes) {
  Source source = {.path = path,
                   .language = language_of(path),
                   .bytes = std::make_shared<const std::string>(std::move(bytes))};
  source.hash = source_hash(*source.bytes);
  if (source.language == Language::Library) return source;

  source.text = normalised_text(source, *source.bytes);
  source.directives = read_directives(source.text);
  if (source.language != Language::Python) read_build_lines(source);
  return source;
}

Source read_source(const fs::path& path) {
  language_of(path);  // A wrong kind of file is told before a missing one.
  return parse_source(path, read_submission(path));
}

Source with_text(const Source& source, std::string_view text) {
  std::string_view old = without_bom(*source.bytes);
  std::string bytes = source.bytes->substr(0, source.bytes->size() - old.size());
  std::string_view ending = "\n";
  for (const char c : text) {
    if (c != '\n') {
      bytes += c;
      continue;
    }
    if (const std::size_t at = old.find_first_of("\r\n"); at != old.npos) {
      ending = old.substr(at, old.substr(at).starts_with("\r\n") ? 2 : 1);
      old.remove_prefix(at + ending.size());
    }
    bytes += ending;
  }
  return parse_source(source.path, std::move(bytes));
}

}  // namespace kettle
