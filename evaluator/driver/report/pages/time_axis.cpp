#include "driver/report/pages/time_axis.h"

#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>

namespace kettle {
namespace {

constexpr double longest_pause_seconds = 3600;

/// From `iso_8601`.
double seconds_since_1970(const std::string& time) {
  std::tm parts = {};
  const char* fraction = strptime(time.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (!fraction) return 0;
  return static_cast<double>(timegm(&parts)) +
         (*fraction == '.' ? std::min(std::strtod(fraction, nullptr), 1.0) : 0);
}

}  // namespace

TimeAxis::TimeAxis(const std::vector<LeagueRun>& runs) {
  for (const LeagueRun& run : runs) {
    const double time = seconds_since_1970(run.time);
    // A clock can be set back.
    places_.push_back(times_.empty() ? 0
                                     : places_.back() + std::clamp(time - times_.back(), 0.0,
                                                                   longest_pause_seconds));
    times_.push_back(time);
  }
}

double TimeAxis::share(std::size_t run) const {
  return places_.back() > 0 ? places_.at(run) / places_.back() : 0.5;
}

std::string TimeAxis::label(double share) const {
  const double place = share * places_.back();
  const auto before = std::ranges::upper_bound(places_, place) - places_.begin() - 1;
  const std::tm time =
      fmt::gmtime(static_cast<std::time_t>(times_.at(before) + place - places_.at(before)));
  const bool is_brief = times_.back() - times_.front() < 600;
  return is_brief ? fmt::format("{:%H:%M:%S}", time) : fmt::format("{:%b %d %H:%M}", time);
}

std::vector<double> TimeAxis::pauses() const {
  std::vector<double> middles;
  for (std::size_t i = 1; i < times_.size(); ++i) {
    if (times_[i] - times_[i - 1] > longest_pause_seconds)
      middles.push_back((share(i - 1) + share(i)) / 2);
  }
  return middles;
}

}  // namespace kettle
