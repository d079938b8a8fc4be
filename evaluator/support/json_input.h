#pragma once

#include <string_view>

#include <nlohmann/json.hpp>

namespace kettle {

/// Kettle's own documents nest seven deep.
inline constexpr int max_json_depth = 64;

/// Parses JSON that a user has kept, and perhaps reformatted or damaged. Keys are sorted, so their
/// order cannot matter and finding one is quick. Throws `std::runtime_error`, with the line and the
/// cause.
nlohmann::json parse_stored_json(std::string_view text);

}  // namespace kettle
