#include <algorithm>

#include "driver/tune/constants.h"
#include "support/text.h"

namespace kettle {
namespace {

bool is_any_of(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token.text) > 0;
}

/// Not as an attribute of something else.
bool refers_to(Tokens tokens, std::string_view name) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == name && (i == 0 || tokens[i - 1] != ".")) return true;
  }
  return false;
}

Tokens inside(Tokens bracketed) {
  return bracketed.subspan(1, bracketed.size() - 2);
}

/// Of `a, b` or `(a, b)`.
std::vector<Tokens> items_of(Tokens tuple) {
  std::vector<Tokens> items =
      split_outside_brackets(is_bracketed(tuple) ? inside(tuple) : tuple, ",");
  if (items.back().empty()) items.pop_back();
  return items;
}

/// The argument of a call such as `tl.constexpr(4)` or `cutlass.Int32(4)`, which only gives it a
/// type.
Tokens unwrapped(Tokens value) {
  const auto open = std::ranges::find(value, "(", &Token::text);
  const Tokens callee(value.begin(), open);
  const Tokens call(open, value.end());
  const auto is_dotted = [](const Token& token) {
    return token.kind == Token::Kind::Name || token == ".";
  };
  if (callee.empty() || !std::ranges::all_of(callee, is_dotted) || !is_bracketed(call) ||
      items_of(call).size() != 1 || items_of(call).front().empty())
    return value;
  std::string type = lower_case(callee.back().text);
  std::erase_if(type, [](char c) { return c == '_' || (c >= '0' && c <= '9'); });
  const bool is_number_type =
      callee.size() > 1 && (type == "int" || type == "uint" || type == "float");
  return type == "constexpr" || is_number_type ? items_of(call).front() : value;
}

/// Each with the tokens of one statement, or of several with semicolons, and no newlines.
struct LogicalLine {
  std::size_t indent = 0;
  std::vector<Token> tokens;
};

std::vector<LogicalLine> logical_lines(Tokens tokens) {
  std::vector<LogicalLine> lines(1);
  const char* line_start = nullptr;
  int depth = 0;
  for (const Token& token : tokens) {
    depth = std::max(depth + token.nesting(), 0);
    if (token.kind != Token::Kind::Newline) {
      if (lines.back().tokens.empty() && line_start)
        lines.back().indent = token.text.data() - line_start;
      lines.back().tokens.push_back(token);
    } else if (depth == 0) {
      if (!lines.back().tokens.empty()) lines.emplace_back();
      line_start = token.text.data() + token.text.size();
    }
  }
  if (lines.back().tokens.empty()) lines.pop_back();
  return lines;
}

class PythonSearch {
 public:
  explicit PythonSearch(std::string_view name) : name_(name) {}

  ConstantUses run(Tokens tokens) {
    std::optional<std::size_t> scopes_indent;  // Of the outermost `def` or `class` that is open.
    for (const auto& [indent, line] : logical_lines(tokens)) {
      if (scopes_indent && indent <= scopes_indent) scopes_indent.reset();
      if (!scopes_indent && is_any_of(line.front(), {"def", "class", "async"}))
        scopes_indent = indent;
      if (!refers_to(line, name_)) continue;
      found_.is_used = true;
      for (const Tokens statement : split_outside_brackets(line, ";")) {
        if (!statement.empty()) scopes_indent ? read_local(statement) : read_global(statement);
      }
    }
    return found_;
  }

 private:
  void refuse(Tokens statement, const char* reason) {
    if (!found_.obstacle) found_.obstacle = {statement.front().text, reason};
  }

  void read_local(Tokens statement) {
    if (!refers_to(statement, name_)) return;
    if (statement.front() == "global") refuse(statement, "can be set again by this function");
    if (statement.size() > 1 && statement[0] == name_ && is_any_of(statement[1], {"=", ":"})) {
      found_.variable = statement.front().text;
    }
  }

  /// By a loop, an import, `as` or `:=`.
  bool binds_without_assigning(Tokens statement) const {
    for (std::size_t i = 0; i + 1 < statement.size(); ++i) {
      // A `for` further on is a comprehension's, whose variable is its own.
      const bool binds_next =
          is_any_of(statement[i], {"as", "import"}) || (i == 0 && statement[i] == "for");
      if ((binds_next && statement[i + 1] == name_) ||
          (statement[i] == name_ && statement[i + 1] == ":="))
        return true;
    }
    return false;
  }

  void read_global(Tokens statement) {
    if (binds_without_assigning(statement))
      refuse(statement, "is set here, by something other than an assignment");
    if (is_any_of(statement.front(),
                  {"if", "elif", "else", "for", "while", "try", "except", "finally", "with"})) {
      const std::size_t header = split_outside_brackets(statement, ":").front().size();
      statement = statement.subspan(std::min(header + 1, statement.size()));
    }
    const std::vector<Tokens> sides = split_outside_brackets(statement, "=");
    if (sides.back().empty()) return;
    for (const Tokens target : std::span(sides).first(sides.size() - 1)) {
      if (!refers_to(target, name_) || !read_assignment(target, sides.back())) continue;
      if (sides.size() > 2) refuse(statement, "shares its value with another name here");
      return;
    }
  }

  /// Whether it defines the constant.
  bool read_assignment(Tokens target, Tokens value) {
    const std::vector<Tokens> annotated = split_outside_brackets(target, ":");
    const std::vector<Tokens> names = items_of(annotated.front());
    const auto named = std::ranges::find_if(
        names, [&](Tokens item) { return item.size() == 1 && item[0] == name_; });
    if (named == names.end()) return false;
    if (annotated.front().size() > 1) {
      const std::vector<Tokens> values = items_of(value);
      if (values.size() == names.size() && std::ranges::none_of(values, &Tokens::empty)) {
        value = values[named - names.begin()];
      } else if (!refers_to(value, name_)) {
        refuse(target, "is unpacked from another value here");
      }
    }
    if (refers_to(value, name_)) return false;
    found_.definitions.push_back({Definition::Kind::Python, text_of(unwrapped(value)),
                                  refers_to(annotated.back(), "float")});
    return true;
  }

  std::string_view name_;
  ConstantUses found_;
};

}  // namespace

ConstantUses find_in_python(Tokens tokens, std::string_view name) {
  return PythonSearch(name).run(tokens);
}

}  // namespace kettle
