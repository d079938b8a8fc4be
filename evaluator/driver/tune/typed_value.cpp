#include "driver/tune/typed_value.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "support/text.h"

namespace kettle {
namespace {

enum class Type : std::uint8_t { Integer, Real, Bool, String, Other };

struct Expression {
  Expression(std::string_view text, Syntax syntax) : tokens(tokenize(text, syntax)) {
    Tokens rest = tokens;
    if (rest.size() == 3 && rest[0] == "(" && rest[2] == ")") rest = rest.subspan(1, 1);
    if (rest.size() == 2 && (rest[0] == "-" || rest[0] == "+")) rest = rest.subspan(1);
    if (rest.size() == 1) literal = rest[0];
  }

  bool is_hex() const { return lower_case(literal.text).starts_with("0x"); }

  Type type() const {
    const std::string word = lower_case(literal.text);
    if (literal.kind == Token::Kind::String && !literal.closing().empty()) return Type::String;
    if (word == "true" || word == "false") return Type::Bool;
    if (literal.kind != Token::Kind::Number) return Type::Other;
    return word.find_first_of(is_hex() ? ".p" : ".e") == word.npos ? Type::Integer : Type::Real;
  }

  /// Of a number: "ull", or "f".
  std::string_view suffix() const {
    return literal.text.substr(literal.text.find_last_not_of(is_hex() ? "ulzULZ" : "fulzFULZ") + 1);
  }

  /// Whether it can stand in a statement without ending it or swallowing what follows.
  bool is_whole() const {
    int depth = 0;
    const auto is_harmless = [&](const Token& token) {
      const bool is_open_string = token.kind == Token::Kind::String && token.closing().empty();
      return (depth += token.nesting()) >= 0 && token.kind != Token::Kind::Comment &&
             !is_open_string && token != ";" && token != "\\" && (depth > 0 || token != "=");
    };
    return std::ranges::all_of(tokens, is_harmless) && depth == 0;
  }

  std::vector<Token> tokens;
  /// The one token that it is, but for a sign or brackets. Empty if it has more.
  Token literal;
};

std::string quoted_like(const Token& old, const std::string& value) {
  const std::string_view quote = old.closing().substr(0, 1);
  if (value.find_first_of("\\{}") != value.npos || value.find(quote) != value.npos) {
    throw std::invalid_argument(fmt::format("is a string: put {} in quotes of its own", value));
  }
  return fmt::format("{}{}{}", old.opening(), value, old.closing());
}

std::string as_bool(const std::string& value, Syntax syntax) {
  const std::string word = lower_case(value);
  const bool is_true = word == "true" || word == "1";
  if (!is_true && word != "false" && word != "0") {
    throw std::invalid_argument(fmt::format("is true or false, and cannot be {}", value));
  }
  if (syntax == Syntax::Python) return is_true ? "True" : "False";
  return is_true ? "true" : "false";
}

bool is_known_name(std::string_view name, std::string_view source, Syntax syntax) {
  if (syntax == Syntax::Cpp || name == "None")
    return true;  // A header may have it, or the build fails.
  const std::vector<Token> tokens = tokenize(source, syntax);
  return std::ranges::count(tokens, name, &Token::text) > 0;
}

std::string as_number(const Expression& old, bool is_real, std::string value,
                      const Expression& given) {
  const Type type = given.type();
  if (type == Type::String) throw std::invalid_argument("is a number, and cannot be " + value);
  if (type == Type::Real && !is_real && old.type() == Type::Integer) {
    throw std::invalid_argument(fmt::format(
        "is a whole number, and cannot be {}. To sweep fractions, give it one there", value));
  }
  const bool is_plain = (type == Type::Integer || type == Type::Real) && given.suffix().empty() &&
                        !value.ends_with(')');
  if (!is_plain) return value;
  if (type == Type::Integer && old.type() == Type::Real) {
    if (!parse_integer(value)) return value;
    value += ".0";
  }
  return type == Type::Real && old.type() == Type::Integer ? value
                                                           : value + std::string(old.suffix());
}

}  // namespace

std::string typed_like(const Definition& old, const std::string& value, std::string_view source) {
  const Syntax syntax = old.kind == Definition::Kind::Python ? Syntax::Python : Syntax::Cpp;
  const Expression before(old.value, syntax);
  const Expression given(value, syntax);
  if (before.type() == Type::String)
    return given.type() == Type::String ? value : quoted_like(before.literal, value);
  if (!given.is_whole())
    throw std::invalid_argument(fmt::format("cannot be {}, which is no whole expression", value));
  if (before.type() == Type::Bool) return as_bool(value, syntax);
  if (given.type() == Type::Bool && before.type() == Type::Other) return as_bool(value, syntax);
  if (given.literal.kind == Token::Kind::Name && given.type() != Type::Bool &&
      !is_known_name(given.literal.text, source, syntax)) {
    throw std::invalid_argument(fmt::format(
        "cannot be {}, which the file does not define. For a string, add quotes", value));
  }
  const bool is_number = before.type() != Type::Other;
  const std::string typed = given.type() == Type::Bool ? as_bool(value, syntax)
                            : is_number ? as_number(before, old.is_real, value, given)
                                        : value;

  // A macro is pasted as text, so `x / N` would go wrong with `2*64` where it did not with `128`.
  const bool was_one_term = is_number || is_bracketed(before.tokens);
  const bool is_pasted = old.kind == Definition::Kind::Macro || old.kind == Definition::Kind::Flag;
  const bool is_one_term = !given.literal.text.empty() || is_bracketed(given.tokens);
  return is_pasted && was_one_term && !is_one_term ? "(" + typed + ")" : typed;
}

}  // namespace kettle
