#pragma once

#include <optional>
#include <type_traits>
#include <vector>

namespace kettle {

template <typename Item>
void append(std::vector<Item>& list, const std::type_identity_t<std::vector<Item>>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <typename Item>
void append(std::vector<Item>& list, const std::optional<Item>& more) {
  if (more) list.push_back(*more);
}

}  // namespace kettle
