#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace kettle {

using Json = nlohmann::ordered_json;

/// Serialises `value`, replacing invalid UTF-8: a submission may print any bytes.
inline std::string to_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kettle
