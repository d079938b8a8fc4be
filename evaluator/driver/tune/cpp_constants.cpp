#include <algorithm>

#include "driver/tune/constants.h"

namespace kettle {
namespace {

bool starts_with(Tokens tokens, std::initializer_list<std::string_view> words) {
  return tokens.size() >= words.size() && std::equal(words.begin(), words.end(), tokens.begin());
}

bool mentions(Tokens tokens, std::string_view name) {
  return std::ranges::count(tokens, name, &Token::text) > 0;
}

/// A comma can also be between a template's arguments, where no name is given a value.
bool starts_declarator(Tokens after_comma) {
  while (starts_with(after_comma, {"*"}) || starts_with(after_comma, {"&"}))
    after_comma = after_comma.subspan(1);
  return after_comma.size() > 1 && after_comma[0].kind == Token::Kind::Name &&
         (after_comma[1] == "=" || after_comma[1] == "{" || after_comma[1] == "[");
}

/// Those up to the end of the expression or bracket that `tokens` are in.
Tokens first_initialiser(Tokens tokens) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += tokens[i].nesting();
    const bool is_next = tokens[i] == "," && starts_declarator(tokens.subspan(i + 1));
    if (depth < 0 || (depth == 0 && (tokens[i] == ";" || is_next))) return tokens.first(i);
  }
  return tokens;
}

class CppSearch {
 public:
  explicit CppSearch(std::string_view name) : name_(name) {}

  ConstantUses run(Tokens tokens) {
    std::vector<Token> code;
    for (auto start = tokens.begin(); start != tokens.end();) {
      const auto end = std::ranges::find(start, tokens.end(), Token::Kind::Newline, &Token::kind);
      const Tokens line(start, end);
      found_.is_used |= mentions(line, name_);
      if (starts_with(line, {"#"})) {
        read_directive(line.subspan(1));
      } else {
        code.insert(code.end(), line.begin(), line.end());
      }
      start = end == tokens.end() ? end : end + 1;
    }
    read_code(code);
    return found_;
  }

 private:
  void read_directive(Tokens line) {
    is_guarded_ |= starts_with(line, {"ifndef", name_}) ||
                   (starts_with(line, {"if", "!", "defined"}) && mentions(line, name_));
    if (!starts_with(line, {"define", name_})) return;
    const Tokens value = line.subspan(2);
    const char* const after_name = line[1].text.data() + name_.size();
    if (!value.empty() && value[0] == "(" && value[0].text.data() == after_name) {
      found_.variable = line[1].text;
      return;
    }
    found_.definitions.push_back(
        {.kind = Definition::Kind::Macro,
         .value = value.empty() ? line[1].text.substr(name_.size()) : text_of(value),
         .is_default = is_guarded_});
  }

  void read_code(Tokens code) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i] == "constexpr" && (i == 0 || code[i - 1] != "if")) {
        i += read_declaration(code.subspan(i + 1));
      } else if (starts_with(code.subspan(i), {name_, "="})) {
        found_.variable = code[i].text;
      }
    }
  }

  /// Takes what follows `constexpr`, and returns how much of it has been dealt with.
  std::size_t read_declaration(Tokens tokens) {
    bool is_real = false;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      is_real |= tokens[i] == "float" || tokens[i] == "double";
      const Token& next = tokens[i + 1];
      if (tokens[i] == ";" || tokens[i] == "(") return i;  // The second is a function.
      if (next != "=" && next != "{") continue;
      const Tokens value = first_initialiser(tokens.subspan(i + 2));
      if (tokens[i] == name_ && !value.empty() && !mentions(value, name_)) {
        found_.definitions.push_back({Definition::Kind::Constexpr, text_of(value), is_real});
      }
      i += 1 + value.size();
    }
    return tokens.size();
  }

  std::string_view name_;
  ConstantUses found_;
  bool is_guarded_ = false;
};

}  // namespace

ConstantUses find_in_cpp(Tokens tokens, std::string_view name) {
  return CppSearch(name).run(tokens);
}

}  // namespace kettle
