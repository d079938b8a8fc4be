#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

/// Nothing is null.
template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  template <typename AnyJson>
  static void to_json(AnyJson& json, const std::optional<Value>& value) {
    json = value ? AnyJson(*value) : AnyJson();
  }

  template <typename AnyJson>
  static void from_json(const AnyJson& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<Value>());
  }
};

namespace kettle {

using Json = nlohmann::ordered_json;

/// Serialises `value`, replacing invalid UTF-8: a submission may print any bytes.
inline std::string to_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kettle
