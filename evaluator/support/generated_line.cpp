#include "support/generated_line.h"

#include <algorithm>

#include "support/text.h"

namespace kettle {

int find_generated_line(std::string_view generated, int number, std::string_view source) {
  constexpr std::ptrdiff_t reach = 16;
  const auto theirs = split_lines(generated);
  const auto ours = split_lines(source);
  const std::ptrdiff_t wanted = number - 1;
  if (wanted < 0 || wanted >= std::ssize(theirs) || trim(theirs[wanted]).empty()) return 0;

  std::pair<int, int> best = {-1, 0};
  for (std::ptrdiff_t at = 0; at < std::ssize(ours); ++at) {
    if (ours[at].find(trim(theirs[wanted])) == std::string_view::npos) continue;
    const std::ptrdiff_t end =
        std::min({reach, std::ssize(ours) - at, std::ssize(theirs) - wanted});
    int agreeing = 0;
    for (std::ptrdiff_t offset = -std::min({reach, at, wanted}); offset < end; ++offset) {
      agreeing += trim(ours[at + offset]) == trim(theirs[wanted + offset]) ? 1 : 0;
    }
    if (agreeing > best.first) best = {agreeing, static_cast<int>(at) + 1};
  }
  return best.second;
}

}  // namespace kettle
