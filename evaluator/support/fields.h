#pragma once

#include "support/json.h"

/// Lists a message's fields, from which its encoding and its decoding both come. The structured
/// binding stops the build if the list has fewer or more than the struct.
#define KETTLE_FIELDS(Message, ...)                                \
  NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Message, __VA_ARGS__)         \
  inline void require_every_field(const Message& kettle_message) { \
    [[maybe_unused]] const auto& [__VA_ARGS__] = kettle_message;   \
  }
