#include "result/tuning.h"

#include <algorithm>
#include <array>

#include "result/statistics.h"

namespace kettle {

std::string to_text(const Parameters& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

const char* name_of(Point::Stage stage) {
  constexpr std::array names = {"dropped", "screened", "finalist", "tested"};
  return names.at(static_cast<std::size_t>(stage));
}

double Sweep::winners_geomean_ns() const {
  std::vector<double> times(winners.size());
  std::ranges::transform(winners, times.begin(), &CaseWinner::score_ns);
  return geometric_mean(times);
}

}  // namespace kettle
