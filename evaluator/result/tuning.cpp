#include "result/tuning.h"

#include <array>

namespace kettle {

std::string to_text(const Parameters& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

const char* name_of(Point::Stage stage) {
  constexpr std::array names = {"dropped", "screened", "finalist"};
  return names.at(static_cast<std::size_t>(stage));
}

}  // namespace kettle
