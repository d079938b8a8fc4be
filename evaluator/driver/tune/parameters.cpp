#include "driver/tune/parameters.h"

#include <algorithm>
#include <functional>
#include <set>

#include "driver/build/local_files.h"
#include "driver/tune/typed_value.h"
#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_points = 1'000'000;

/// Without repeats.
std::vector<std::string> split_values(std::string_view text) {
  // As Python, in which `//` divides. A `#` then starts a comment, which `typed_like` refuses.
  const std::vector<Token> tokens = tokenize(text, Syntax::Python);
  std::vector<std::string> values;
  std::set<std::string_view> seen;
  for (const Tokens piece : split_outside_brackets(tokens, ",")) {
    const std::string_view value = piece.empty() ? "" : text_of(piece);
    if (seen.insert(value).second) values.emplace_back(value);
  }
  return values;
}

/// The values of `-DNAME=...` in a line of flags, or in a Python string that is one flag.
void add_flags(std::string_view text, const std::string& name, ConstantUses& found) {
  const std::string flag = fmt::format("-D{}=", name);
  for (std::size_t at = text.find(flag); at != text.npos; at = text.find(flag, at + 1)) {
    const char before = at == 0 ? ' ' : text[at - 1];
    const bool is_quoted = before == '"' || before == '\'';
    if (before != ' ' && !is_quoted) continue;
    const std::string_view rest = text.substr(at + flag.size());
    found.definitions.push_back(
        {Definition::Kind::Flag,
         rest.substr(0, is_quoted ? rest.find(before) : rest.find_first_of(" \t"))});
  }
}

/// Sets one parameter in a source.
class Editor {
 public:
  Editor(const Source& source, const std::string& name) : source_(source), name_(name) {}

  Source set(const std::string& value) const {
    ConstantUses found = search();
    if (found.obstacle) throw refusal(found.obstacle->place, found.obstacle->reason);
    if (found.definitions.empty()) return set_by_new_flag(found, value);

    std::ranges::sort(found.definitions, {},
                      [](const Definition& old) { return old.value.data(); });
    std::string text;
    std::size_t copied_to = 0;
    for (const Definition& old : found.definitions) {
      require_same_macro(found.definitions.front(), old);
      text.append(source_.text, copied_to, offset_of(old.value) - copied_to);
      text += (old.value.empty() && old.kind == Definition::Kind::Macro ? " " : "") +
              spelt_for(old, value);
      copied_to = offset_of(old.value) + old.value.size();
    }
    return with_text(source_, text.append(source_.text, copied_to));
  }

  std::string spell(const std::string& value) const {
    const std::vector<Definition> found = search().definitions;
    // A C++ literal, such as 2.0f, is none in the Python around it.
    const bool is_own = !found.empty() && (found.front().kind == Definition::Kind::Python) ==
                                              (source_.language == Language::Python);
    return is_own ? spelt_for(found.front(), value) : value;
  }

 private:
  ConstantUses search() const {
    return source_.language == Language::Python ? search_python() : search_cpp();
  }

  std::size_t offset_of(std::string_view place) const { return place.data() - source_.text.data(); }

  std::ptrdiff_t line_of(std::string_view place) const {
    return 1 + std::ranges::count(std::string_view(source_.text).substr(0, offset_of(place)), '\n');
  }

  UserError refusal(std::string_view place, std::string_view reason) const {
    return {ExitCode::Usage,
            "{}:{}: cannot sweep {}, which {}",
            source_.path.string(),
            line_of(place),
            name_,
            reason};
  }

  /// A macro may be repeated, as it is in each of `load_inline`'s sources.
  void require_same_macro(const Definition& first, const Definition& other) const {
    const bool is_macro =
        other.kind == Definition::Kind::Macro || other.kind == Definition::Kind::Flag;
    if (&other == &first || (is_macro && other.kind == first.kind && other.value == first.value &&
                             other.value.data() > first.value.data() + first.value.size()))
      return;
    throw refusal(other.value, fmt::format("is set both here and on line {}. Set it in one place",
                                           line_of(first.value)));
  }

  std::string spelt_for(const Definition& old, const std::string& value) const {
    if (old.value.find('\n') != old.value.npos)
      throw refusal(old.value, "has several lines. Put its value on one line");
    const bool is_in_text =
        old.kind == Definition::Kind::Flag ||
        (source_.language == Language::Python && old.kind != Definition::Kind::Python);
    if (is_in_text &&
        value.find_first_of(old.kind == Definition::Kind::Flag ? "\\\"' " : "\\{}") != value.npos) {
      throw refusal(old.value, "is inside a string or a flag, where it cannot be " + value);
    }
    try {
      return typed_like(old, value, source_.text);
    } catch (const std::invalid_argument& error) {
      throw refusal(old.value, error.what());
    }
  }

  /// A flag overrides a macro's default.
  static ConstantUses with_flags(ConstantUses code, const ConstantUses& flags) {
    if (!flags.definitions.empty())
      std::erase_if(code.definitions, std::mem_fn(&Definition::is_default));
    append(code.definitions, flags.definitions);
    return code;
  }

  ConstantUses search_cpp() const {
    const std::vector<Token> tokens = tokenize(source_.text, Syntax::Cpp);
    ConstantUses flags;
    for (const Token& token : tokens) {
      if (token.text.starts_with("//") && trim(token.text.substr(2)).starts_with("kettle:"))
        add_flags(token.text, name_, flags);
    }
    return with_flags(find_in_cpp(without_comments(tokens), name_), flags);
  }

  ConstantUses search_python() const {
    const std::vector<Token> tokens = without_comments(tokenize(source_.text, Syntax::Python));
    ConstantUses in_strings;
    ConstantUses flags;
    for (const Token& token : tokens) {
      if (token.kind != Token::Kind::String || token.text.find(name_) == token.text.npos) continue;
      if (token.body().starts_with("-D")) {
        add_flags(token.body(), name_, flags);
      } else if (token.closing().size() == 3) {
        append(
            in_strings.definitions,
            find_in_cpp(without_comments(tokenize(token.body(), Syntax::Cpp)), name_).definitions);
      }
    }
    in_strings = with_flags(in_strings, flags);

    ConstantUses found = find_in_python(tokens, name_);
    // Anything but a number there is taken for a blank that the Python constant fills.
    const bool has_constant = !found.definitions.empty();
    for (const Definition& other : in_strings.definitions) {
      if (!has_constant || parse_integer(other.value)) found.definitions.push_back(other);
    }
    return found;
  }

  /// For a macro that a native file uses, and leaves to a compiler's flag.
  Source set_by_new_flag(ConstantUses found, const std::string& value) const {
    if (source_.is_compiled()) {
      for (const LocalFile& file : find_local_files(source_).files) {
        const ConstantUses there =
            find_in_cpp(without_comments(tokenize(file.text, Syntax::Cpp)), name_);
        found.is_used |= there.is_used;
        if (std::ranges::all_of(there.definitions, &Definition::is_default)) continue;
        throw UserError(ExitCode::Usage,
                        "cannot sweep {0}, which {1} sets. Put `#ifndef {0}` around it there, or "
                        "move it into {2}",
                        name_, fs::proximate(file.path).string(), source_.path.string());
      }
    }
    if (!source_.is_compiled() || !found.is_used || found.variable) {
      throw UserError(
          ExitCode::Usage, "{} has no {} called {}{}", source_.path.string(),
          source_.language == Language::Python ? "module-level constant" : "macro or constexpr",
          name_,
          found.variable ? fmt::format(": the one on line {} is not that", line_of(*found.variable))
                         : "");
    }
    const char quote = value.find('"') == value.npos ? '"' : '\'';
    if (value.find(quote) != value.npos)
      throw UserError(ExitCode::Usage, "a flag cannot set {} to {}", name_, value);
    return with_text(source_, fmt::format("{0}{1}// kettle: {2} {3}-D{4}={5}{3}\n", source_.text,
                                          source_.text.ends_with('\n') ? "" : "\n",
                                          source_.language == Language::Cuda ? "nvcc" : "c++",
                                          quote, name_, value));
  }

  const Source& source_;
  const std::string& name_;
};

}  // namespace

Axes parse_axes(const std::vector<std::string>& arguments) {
  Axes axes;
  std::size_t points = 1;
  for (const std::string& argument : arguments) {
    const auto invalid = [&](const char* reason) {
      return UserError(ExitCode::Usage, "--param {}: {}", argument, reason);
    };
    const std::size_t equals = argument.find('=');
    const std::vector<Token> name =
        tokenize(std::string_view(argument).substr(0, equals), Syntax::Python);
    if (equals == argument.npos || name.size() != 1 || name[0].kind != Token::Kind::Name ||
        argument.find_first_of(std::string_view("\r\n\0", 3)) != argument.npos ||
        find_invalid_utf8(argument)) {
      throw invalid("expected NAME=v1,v2");
    }
    if (std::ranges::count(axes, name[0].text, &Axes::value_type::first) > 0)
      throw invalid("it is given twice");
    std::vector<std::string> values = split_values(std::string_view(argument).substr(equals + 1));
    if (std::ranges::count(values, "") > 0) throw invalid("a value is empty");
    points *= values.size();
    if (points > max_points) throw invalid("that makes over a million points");
    axes.emplace_back(name[0].text, std::move(values));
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
  for (const auto& [name, value] : parameters) source = Editor(source, name).set(value);
  return source;
}

std::string as_in_source(const Source& source, const std::string& name, const std::string& value) {
  return Editor(source, name).spell(value);
}

void require_settable(const Source& source, const Axes& axes) {
  for (const auto& [name, values] : axes) {
    for (const std::string& value : values) Editor(source, name).set(value);
  }
}

}  // namespace kettle
