#include "driver/check/dependencies.h"

#include <algorithm>
#include <array>
#include <regex>
#include <set>

#include <fmt/ranges.h>

#include "driver/build/source.h"
#include "support/text.h"

namespace kettle {
namespace {

using enum Dependency::Kind;

/// std::regex recurses on each character, and no list of flags is longer than this.
constexpr std::size_t max_scanned_length = 2000;
constexpr std::size_t max_findings = 30;

void add_libraries(const Line& line, std::vector<Dependency>& found) {
  // The first kind is a flag in quotes, or in a native file's comment. The second goes to ctypes.
  static const std::regex library(
      R"((?:["']|kettle:.*\s)-l(?!(?:ineinfo|ink|ib|dir|to|toir|[ah]+)\b)([\w+.-]+)|CDLL\(\s*["']lib([\w+-]+)\.so)");
  const bool is_flag_line = line.text.find("// kettle:") != std::string::npos;
  std::string text = (is_flag_line ? line.text : line.code).substr(0, max_scanned_length);
  if (text.find("-l") == std::string::npos && text.find("CDLL") == std::string::npos) return;
  if (is_flag_line) text = replace_all(text, " -l", " '-l");
  for (std::sregex_iterator at(text.begin(), text.end(), library), end; at != end; ++at) {
    const std::smatch& match = *at;
    found.push_back({Library, match[match[1].matched ? 1 : 2], line.number, match[2].matched});
  }
}

/// A directive may follow the quotes that open a string.
std::string_view from_hash(const Line& line) {
  return std::string_view(line.code).substr(std::min(line.code.find('#'), line.code.size()));
}

/// Those that end a quoted path anywhere but in an `#include`.
std::set<std::string> headers_written_by(const std::vector<Line>& lines) {
  std::set<std::string> names;
  for (const Line& line : lines) {
    if (read_include(from_hash(line))) continue;
    const std::string text = replace_all(line.code, "'", "\"");
    for (const std::string_view piece : split(text, '"')) {
      if (piece.find('.') != std::string::npos) names.insert(fs::path(piece).filename());
    }
  }
  return names;
}

bool is_tasks_own(const Dependency& dependency, const TaskSpec& task) {
  constexpr std::array of_built_in_boards = {"eval", "reference", "submission", "task", "utils"};
  if (dependency.kind == RelativeImport || dependency.kind == Library) return false;
  const bool is_module = dependency.kind != NeighbouringFile && dependency.kind != Header;
  if (task.built_in && is_module && std::ranges::count(of_built_in_boards, dependency.name) > 0) {
    return true;
  }
  return std::ranges::any_of(task.files, [&](const TaskFile& file) {
    return file.name == dependency.name + (is_module ? ".py" : "") ||
           file.name.starts_with(dependency.name + "/");
  });
}

/// Nothing if that cannot be told.
std::optional<bool> is_there(const Dependency& dependency, const Destination& destination) {
  const auto& [kind, name, line, is_guarded] = dependency;
  const std::optional<Image>& image = destination.image;
  if (is_tasks_own(dependency, destination.task) || name == "torch") return true;
  if (kind == NeighbouringFile || kind == RelativeImport) return false;
  if (kind == StandardModule) {
    return !image || !image->lacks_standard_module(name) || image->has_module(name);
  }
  if (!image) {
    if (kind == NeighbouringModule) return false;
    return kind == Header && Image().has_header(name) ? std::optional(true) : std::nullopt;
  }
  if (kind == Header) return image->has_header(name);
  return kind == Library ? image->has_library(name) : image->has_module(name);
}

/// The message, and the fix.
std::pair<std::string, std::string> describe(const Dependency& dependency, const Image& image) {
  const std::string& name = dependency.name;
  const auto lacked = [&](const char* noun) {
    return fmt::format("the board has no {} {}, by its image of {}", noun, name, image.date);
  };
  if (dependency.kind == StandardModule || image.lacks_standard_module(name)) {
    return {fmt::format("the board's Python {} has no module {}", image.python, name),
            "use what has replaced it"};
  }
  switch (dependency.kind) {
    case Package: return {lacked("module"), "do that with torch, or copy in the code that you use"};
    case Header: return {lacked("header"), "paste it into the source, as `kettle pack` does"};
    case Library: return {lacked("library"), "use one of the CUDA Toolkit's, or do without"};
    case RelativeImport:
      return {
          fmt::format("'{}' cannot be imported, since the board has the file in no package", name),
          "leave out the dots"};
    default:
      return {fmt::format("{} is beside this file, and only this file is uploaded", name),
              "put what it holds into this file"};
  }
}

}  // namespace

std::vector<Dependency> find_native_dependencies(const std::vector<Line>& lines) {
  const std::set<std::string> written = headers_written_by(lines);
  std::vector<Dependency> found;
  int conditions = 0;
  for (const Line& line : lines) {
    const std::string_view code = from_hash(line);
    const std::string_view directive = code.empty() ? code : trim(code.substr(1));
    conditions += directive.starts_with("if") ? 1 : 0;
    conditions -= directive.starts_with("endif") && conditions > 0 ? 1 : 0;
    const auto include = read_include(code);
    if (include && include->name.find('{') == std::string::npos &&
        !written.contains(fs::path(include->name).filename())) {
      found.push_back({Header, include->name, line.number, conditions > 0});
    }
    add_libraries(line, found);
  }
  return found;
}

void check_dependencies(std::vector<Dependency> dependencies, const Destination& destination,
                        Result& result) {
  std::ranges::sort(dependencies, {}, [](const Dependency& dependency) {
    return std::pair(dependency.is_guarded, dependency.line);
  });
  std::set<std::string> seen;
  std::vector<std::string> unknown;
  Findings findings;
  for (const Dependency& dependency : dependencies) {
    const std::optional<bool> there = is_there(dependency, destination);
    if (there == true || !seen.insert(dependency.name).second || seen.size() > max_findings) {
      continue;
    }
    if (!there) {
      unknown.push_back(dependency.name);
      continue;
    }
    const auto [message, fix] = describe(dependency, destination.image.value_or(Image()));
    findings.push_back(
        {.code = "missing-dependency",
         .severity = dependency.is_guarded ? Severity::Note : Severity::Error,
         .message = message,
         .fix = dependency.is_guarded ? "make sure that it runs as you mean it to without" : fix,
         .line = dependency.line});
  }
  append(result.findings, findings);
  if (unknown.empty() || destination.gpu.empty()) return;
  result.unchecked.push_back(
      fmt::format("whether the board has {}: what is installed for its {} is not known",
                  fmt::join(unknown, ", "), destination.gpu));
}

}  // namespace kettle
