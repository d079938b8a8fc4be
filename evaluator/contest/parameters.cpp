#include "contest/parameters.h"

#include <algorithm>
#include <regex>

#include "pack/local_files.h"
#include "support/error.h"
#include "support/text.h"
#include "upload/lines.h"

namespace kettle {
namespace {

constexpr std::size_t max_points = 1'000'000;
/// std::regex recurses on each character.
constexpr std::size_t max_matched_length = 1000;

int bracket_change(char c) {
  return static_cast<int>(c == '(' || c == '[' || c == '{') -
         static_cast<int>(c == ')' || c == ']' || c == '}');
}

std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  for (const char c : text) {
    depth += bracket_change(c);
    if (c == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  for (std::string& value : values) value = trim(value);
  return values;
}

bool is_whole(std::string_view expression) {
  int depth = 0;
  for (const char c : expression) depth += bracket_change(c);
  return depth == 0 && !expression.ends_with('\\');
}

/// The line up to its comment. In Python, `//` divides.
std::string code_of(const Line& line, bool is_python) {
  if (!is_python) return line.code;
  const std::size_t start = line.text.find_first_not_of(" \t#");
  return line.text.substr(0, line.text.find('#', start));
}

/// Whether each line starts inside a triple-quoted string.
std::vector<bool> inside_strings(const std::vector<Line>& lines) {
  std::vector<bool> inside;
  std::string_view open;
  for (const Line& line : lines) {
    inside.push_back(!open.empty());
    for (std::size_t i = 0; i < line.text.size() && (!open.empty() || line.text[i] != '#'); ++i) {
      const std::string_view three = std::string_view(line.text).substr(i, 3);
      if (open.empty() ? three != "'''" && three != R"(""")" : three != open) continue;
      open = open.empty() ? three : "";
      i += 2;
    }
  }
  return inside;
}

class Editor {
 public:
  explicit Editor(Source& source)
      : source_(source),
        is_python_(source.language == Language::Python),
        lines_(numbered_lines(source.text, is_python_)),
        in_string_(is_python_ ? inside_strings(lines_) : std::vector<bool>(lines_.size())) {}

  /// Sets the first group of `pattern`, on each line that is in a Python string or not, as asked.
  bool set(const std::string& pattern, const std::string& value, bool in_string = false) {
    const std::regex expression(pattern);
    bool is_found = false;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      Line& line = lines_[i];
      const std::string code = code_of(line, is_python_);
      std::smatch match;
      if (in_string_[i] != in_string || code.size() > max_matched_length ||
          !std::regex_search(code, match, expression)) {
        continue;
      }
      if (!is_whole(match.str(1))) {
        throw UserError(ExitCode::Usage, "{}:{}: put this value on one line, to sweep it",
                        source_.path.string(), line.number);
      }
      const std::string spaced = match.length(1) == 0 ? " " + value : value;
      for (std::string* text : {&line.text, &line.code}) {
        text->replace(match.position(1), match.length(1), spaced);
      }
      is_found = true;
    }
    if (is_found) save();
    return is_found;
  }

 private:
  void save() {
    source_.text.clear();
    for (const Line& line : lines_) source_.text += line.text + '\n';
  }

  Source& source_;
  bool is_python_;
  std::vector<Line> lines_;
  std::vector<bool> in_string_;
};

/// Whether the source uses a macro that only a compiler's flag would set.
bool takes_from_flag(const Source& source, const std::string& name) {
  const std::regex word(fmt::format(R"(\b{}\b)", name));
  const std::regex definition(fmt::format(R"(#\s*define\s+{0}\b|\b{0}\s*=[^=])", name));
  const std::regex guard(fmt::format(R"(#\s*(ifndef\s+|if\s*!\s*defined\W*){}\b)", name));
  bool is_used = false;
  bool is_defined = false;
  bool is_guarded = false;
  for (const LocalFile& file : find_local_files(source).files) {
    for (const Line& line : numbered_lines(file.text, /*is_python=*/false)) {
      if (line.code.find(name) == std::string::npos || line.code.size() > max_matched_length)
        continue;
      is_used |= std::regex_search(line.code, word);
      is_defined |= std::regex_search(line.code, definition);
      is_guarded |= std::regex_search(line.code, guard);
    }
  }
  return is_used && (!is_defined || is_guarded);
}

bool set_parameter(Source& source, const std::string& name, const std::string& value) {
  const std::string macro =
      fmt::format(R"(^\s*#\s*define\s+{}(?:\s+(?=\S)|(?=\s*$))(.*?)\s*(?://.*)?$)", name);
  Editor editor(source);
  if (source.language == Language::Python) {
    const std::string start = fmt::format(R"(^{}\s*(?::[^=]+)?=(?!=)\s*)", name);
    return editor.set(start + R"([\w.]*constexpr\((.*)\)\s*$)", value) ||
           editor.set(start + R"((\S[^;]*?)\s*(?:;.*)?$)", value) ||
           editor.set(macro, value, /*in_string=*/true);
  }
  if (editor.set(macro, value) ||
      editor.set(fmt::format(R"(\bconstexpr\s[^=;(]*\b{}\s*=\s*([^;]*);)", name), value)) {
    return true;
  }
  const std::string flag = fmt::format("-D{}={}", name, value);
  if (!takes_from_flag(source, name)) return false;
  source.flags.push_back(flag);
  source.text += fmt::format("{}// kettle: {} \"{}\"\n", source.text.ends_with('\n') ? "" : "\n",
                             source.language == Language::Cuda ? "nvcc" : "c++", flag);
  return true;
}

}  // namespace

Axes parse_axes(const std::vector<std::string>& arguments) {
  static const std::regex identifier(R"([A-Za-z_]\w*)");
  Axes axes;
  std::size_t points = 1;
  for (const std::string& argument : arguments) {
    const auto invalid = [&](const char* reason) {
      return UserError(ExitCode::Usage, "--param {}: {}", argument, reason);
    };
    const std::size_t equals = argument.find('=');
    const std::string name(
        trim(std::string_view(argument).substr(0, std::min(equals, max_matched_length))));
    if (equals == argument.npos || !std::regex_match(name, identifier) ||
        argument.find('\n') != argument.npos || find_invalid_utf8(argument)) {
      throw invalid("expected NAME=v1,v2");
    }
    if (std::ranges::count(axes, name, &Axes::value_type::first) > 0)
      throw invalid("it is given twice");
    std::vector<std::string>& values = axes.emplace_back(name, std::vector<std::string>()).second;
    for (const std::string& value : split_values(std::string_view(argument).substr(equals + 1))) {
      if (value.empty()) throw invalid("a value is empty");
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
    points *= values.size();
    if (points > max_points) throw invalid("that makes over a million points");
  }
  return axes;
}

std::vector<Parameters> grid_of(const Axes& axes) {
  std::vector<Parameters> grid(1);
  for (const auto& [name, values] : axes) {
    std::vector<Parameters> wider;
    for (const Parameters& point : grid) {
      for (const std::string& value : values) wider.emplace_back(point)[name] = value;
    }
    grid = std::move(wider);
  }
  return grid;
}

Source with_parameters(Source source, const Parameters& parameters) {
  for (const auto& [name, value] : parameters) {
    if (source.language != Language::Library && set_parameter(source, name, value)) continue;
    throw UserError(
        ExitCode::Usage, "{} has no {} called {}", source.path.string(),
        source.language == Language::Python ? "module-level constant" : "macro or constexpr", name);
  }
  return source;
}

}  // namespace kettle
