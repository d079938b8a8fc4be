#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "driver/history/keep.h"
#include "driver/report/html_markup.h"
#include "driver/report/pages/history_parts.h"
#include "driver/report/pages/trend_plot.h"
#include "driver/report/pages/wording.h"

namespace kettle {
namespace {

constexpr std::size_t max_case_charts = 32;
constexpr TrendPlot::Size case_chart_size = {
    .width = 360, .height = 150, .top = 10, .bottom = 28, .ticks = 3};

/// One for each of `cases`. Runs of a league may give them in any order, and spelt any way.
std::vector<Trend> case_trends(const History& history, const std::vector<LeagueRun>& runs,
                               const std::vector<std::string>& cases) {
  std::map<std::string, std::string> keys;
  const auto key_of = [&](const std::string& line) -> const std::string& {
    const auto [entry, is_new] = keys.try_emplace(line);
    if (is_new) entry->second = cases_key({line});
    return entry->second;
  };
  std::map<std::string, Trend> by_key;
  for (const std::string& line : cases) by_key[key_of(line)].resize(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!runs[i].score) continue;
    for (const auto& [line, mean] : history.case_times_of(runs[i].id)) {
      const auto trend = by_key.find(key_of(line));
      if (trend != by_key.end() && is_drawable(mean)) trend->second[i] = mean;
    }
  }
  std::vector<Trend> trends;
  trends.reserve(cases.size());
  for (const std::string& line : cases) trends.push_back(by_key[key_of(line)]);
  return trends;
}

/// Each pixel is drawn once, so a chart's size is bounded however many runs there are.
std::string case_dots(const std::vector<LeagueRun>& runs, const Trend& trend, const TrendPlot& plot,
                      bool may_be_best) {
  std::set<std::pair<long, long>> pixels;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (const std::optional<Score>& time = trend[i]; time && runs[i].may_be_best == may_be_best)
      pixels.emplace(std::lround(plot.x(i)), std::lround(plot.y(time->value)));
  }
  std::string steps;
  for (const auto& [x, y] : pixels) steps += fmt::format("M{} {}h0", x, y);
  return path_of(steps, may_be_best ? "dots s0" : "dots dim");
}

std::string best_and_latest(const LeagueRuns& league, const Trend& trend) {
  std::string best;
  std::string latest;
  const LeagueRun* best_run = league.best();
  for (std::size_t i = 0; i < trend.size(); ++i) {
    const std::optional<Score>& time = trend[i];
    if (!time) continue;
    latest = format_score(*time);
    if (&league.runs[i] == best_run) best = "best run " + latest + ", ";
  }
  return best + "latest " + latest;
}

}  // namespace

std::string case_charts(const History& history, const LeagueRuns& league,
                        const std::vector<std::string>& cases) {
  if (cases.size() < 2) return {};
  std::vector<std::string> shown = cases;
  shown.resize(std::min(cases.size(), max_case_charts));
  const std::vector<Trend> trends = case_trends(history, league.runs, shown);
  const TimeAxis axis(league.runs);
  std::string figures;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (std::ranges::none_of(trends[i], &std::optional<Score>::has_value)) continue;
    const TrendPlot plot(league.runs, axis, trends[i], case_chart_size);
    figures += fmt::format(
        "<figure><figcaption><b>{}</b><br><span class=\"dim\">{}</span></figcaption>{}</figure>\n",
        html::escaped(shortened(shown[i], 200)), best_and_latest(league, trends[i]),
        plot.draw(case_dots(league.runs, trends[i], plot, false) +
                  case_dots(league.runs, trends[i], plot, true)));
  }
  std::string html =
      "<p class=\"legend dim\">The line follows the run that was the best so far, "
      "which need not be the fastest at each case.</p>\n<div class=\"trends\">" +
      figures + "</div>\n";
  if (shown.size() < cases.size()) {
    html += fmt::format("<p class=\"warning\">Left out: the last {} of {} cases.</p>\n",
                        cases.size() - shown.size(), cases.size());
  }
  return html;
}

}  // namespace kettle
