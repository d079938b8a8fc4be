#include <algorithm>
#include <cmath>
#include <map>

#include "driver/report/html_parts.h"

namespace kettle::html {
namespace {

constexpr std::size_t max_points_on_a_page = 50;

/// The two parameters with the most values. Each cell is the best point over any others; stronger
/// is faster.
std::string heat_map(const Value& axes, const Value& points) {
  if (axes.empty() || points.empty() || points.front().at("score_s").is_null()) return {};
  std::vector<Value::const_iterator> widest;
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) widest.push_back(axis);
  std::ranges::stable_sort(widest, std::greater(), [](const auto& axis) { return axis->size(); });
  const bool has_rows = axes.size() > 1;
  const auto down = widest.front();
  const auto across = widest.at(has_rows ? 1 : 0);
  if (down->size() * (has_rows ? across->size() : 1) > points.size()) return {};
  std::map<std::pair<Value, Value>, const Value*> cells;
  for (const Value& point : points) {
    const Value& parameters = point.at("params");
    cells.try_emplace({has_rows ? parameters.at(down.key()) : Value(), parameters.at(across.key())},
                      &point);
  }
  std::vector<std::string> names = {
      escaped(has_rows ? down.key() + " \\ " + across.key() : across.key())};
  for (const Value& value : *across) names.push_back(escaped(plain(value)));
  std::string html = row(names, "th");
  for (const Value& value : has_rows ? *down : Value::array({nullptr})) {
    html += "<tr><th>" + escaped(plain(value)) + "</th>";
    for (const Value& column : *across) {
      const auto cell = cells.find({value, column});
      if (cell == cells.end()) return {};
      const Value& point = *cell->second;
      if (point.at("score_s").is_null()) {
        html += "<td>" + coloured(point, "verdict") + "</td>";
        continue;
      }
      const double speed = positive(points.front().at("score_s")) / positive(point.at("score_s"));
      html += fmt::format("<td style=\"--heat: {:.0f}%\">{}</td>",
                          55 * std::pow(std::min(speed, 1.0), 6), time(point, "score_s"));
    }
    html += "</tr>\n";
  }
  return "<table class=\"heat\">" + html + "</table>\n";
}

std::string parameters_text(const Value& point) {
  std::string name;
  for (const auto& [key, value] : point.at("params").items())
    name += escaped(key + "=" + plain(value)) + " ";
  return name;
}

std::string winners(const Value& result) {
  std::string rows;
  for (const Value& winner : field(result, "winners")) {
    rows += row({text(winner, "case"), parameters_text(winner), time(winner, "score_s")});
  }
  if (rows.empty()) return {};
  return table({"case", "winner", "time"}, rows) + "<pre>" + text(result, "dispatch_table") +
         "</pre>\n";
}

}  // namespace

std::string points(const Value& result) {
  std::string rows;
  std::size_t listed = 0;
  for (const Value& point : field(result, "points")) {
    if (point.at("verdict") == "pass" && ++listed > max_points_on_a_page) continue;
    rows += row({parameters_text(point), coloured(point, "verdict"), time(point, "score_s"),
                 text(point, "stage") + text(point, "error"), coloured(point, "outcome")});
  }
  return titled("Each case's winner", winners(result)) +
         titled("Heat map", heat_map(field(result, "params"), field(result, "points"))) +
         titled("Points", table({"point", "", "time", "", "against the unchanged file"}, rows));
}

}  // namespace kettle::html
