#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/build/tokens.h"

// Finds where a source gives a constant its value. Everything here refers into the source's text.

namespace kettle {

struct Definition {
  enum class Kind : std::uint8_t { Python, Macro, Constexpr, Flag };

  Kind kind = Kind::Python;
  /// The text to replace. Empty for a macro with no value.
  std::string_view value;
  /// Whether its declared type holds fractions, whatever its value looks like.
  bool is_real = false;
  /// Whether it is a macro that stands only if no flag has set it.
  bool is_default = false;
};

/// A place that sets the constant in a way that cannot be changed safely.
struct Obstacle {
  std::string_view place;
  /// Follows the constant's name: "is set again here".
  const char* reason = "";
};

struct ConstantUses {
  /// Without those that use the constant's earlier value, as a clamp does.
  std::vector<Definition> definitions;
  std::optional<Obstacle> obstacle;
  /// Where something that is no constant is given that name.
  std::optional<std::string_view> variable;
  bool is_used = false;
};

/// As a module-level variable.
ConstantUses find_in_python(Tokens tokens, std::string_view name);

/// As a macro or a `constexpr` variable.
ConstantUses find_in_cpp(Tokens tokens, std::string_view name);

}  // namespace kettle
