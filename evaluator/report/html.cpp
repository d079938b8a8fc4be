#include "report/html.h"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "report/charts.h"
#include "report/html_style.h"
#include "result/result_json.h"
#include "result/time_format.h"
#include "support/json.h"

namespace kettle {
namespace {

constexpr std::size_t max_listed_points = 50;

/// A missing field is null, since most belong to only some commands.
const Json& field(const Json& object, const char* name) {
  static const Json null;
  return object.contains(name) ? object.at(name) : null;
}

std::string plain(const Json& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

/// All that comes from a result reaches the page through `escaped`, and most of it through here.
std::string text(const Json& object, const char* name) {
  return escaped(plain(field(object, name)));
}

std::string time(const Json& object, const char* name) {
  const Json& seconds = field(object, name);
  return seconds.is_null() ? "" : format_time(1e9 * seconds.get<double>());
}

std::string coloured(const Json& object, const char* name) {
  return fmt::format("<b class=\"{0}\">{0}</b>", text(object, name));
}

std::string row(const std::vector<std::string>& cells, const char* tag = "td") {
  return fmt::format("<tr><{0}>{1}</{0}></tr>\n", tag,
                     fmt::join(cells, fmt::format("</{0}><{0}>", tag)));
}

std::string titled(std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("<h2>{}</h2>\n{}", title, body);
}

std::string table(const std::vector<std::string>& heading, const std::string& rows) {
  return rows.empty() ? "" : fmt::format("<table>{}{}</table>\n", row(heading, "th"), rows);
}

std::string ratio_text(const Json& entry) {
  if (field(entry, "ratio").is_null() || entry.at("ratio_low") == entry.at("ratio_high")) return {};
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", entry.at("ratio").get<double>(),
                     entry.at("ratio_low").get<double>(), entry.at("ratio_high").get<double>());
}

std::string heading(const Json& result) {
  const std::string gpu = text(field(result, "system"), "gpu");
  std::string html =
      fmt::format("<h1>{} {}</h1>\n<p class=\"dim\">kettle {} on {}, {}</p>\n",
                  coloured(result, "verdict"), text(result, "file"), text(result, "command"),
                  text(result, "board"), gpu.empty() ? text(result, "device") : gpu);
  if (const std::string score = time(result, "score_s"); !score.empty()) {
    html += fmt::format("<p>Score <b>{}</b>{}</p>\n", score,
                        field(result, "is_board_score") == true ? "" : " (not a board score)");
  }
  if (const std::string error = text(result, "error"); !error.empty())
    html += "<p>" + error + "</p>\n";
  for (const Json& notice : field(result, "notices")) {
    html += fmt::format("<p class=\"note\">Note: {}</p>\n", escaped(plain(notice)));
  }
  return html;
}

std::string findings(const Json& result) {
  std::string html;
  for (const Json& finding : field(result, "findings")) {
    html += fmt::format("<div class=\"finding {}\"><b>{}</b><p>{}</p>", text(finding, "severity"),
                        text(finding, "code"), text(finding, "message"));
    std::string map;
    for (const Json& line : field(field(finding, "map"), "rows"))
      map += escaped(plain(line)) + '\n';
    if (!map.empty()) html += "<pre>" + map + "</pre>";
    for (const char* name : {"file", "line", "case", "fix", "replay"}) {
      if (finding.contains(name))
        html += fmt::format("<p><span class=\"dim\">{}:</span> {}</p>", name, text(finding, name));
    }
    html += "</div>\n";
  }
  std::string unchecked;
  for (const Json& item : field(result, "unchecked"))
    unchecked += "<p>" + escaped(plain(item)) + "</p>\n";
  return titled("Findings", html) + titled("Not checked", unchecked);
}

std::string phases(const Json& runs, const char* label) {
  std::string rows;
  std::string printed;
  for (const auto& [name, phase] : runs.items()) {
    const Json& flat = field(field(phase, "run"), "result");
    int index = 0;
    for (const Json& ran : field(phase, "cases")) {
      const std::string key = fmt::format("{}.{}.", name == "test" ? "test" : "benchmark", index++);
      const std::string mean = plain(field(flat, (key + "mean").c_str()));
      rows += row(
          {escaped(name), text(ran, "case"),
           ran.at("passed") == true ? "<b class=\"pass\">pass</b>" : "<b class=\"fail\">fail</b>",
           mean.empty() ? text(flat, (key + "error").c_str())
                        : format_time(std::strtod(mean.c_str(), nullptr))});
    }
    for (const auto& [part, output] :
         {std::pair("compilation", "stderr"), {"run", "stdout"}, {"run", "stderr"}}) {
      const std::string content = text(field(phase, part), output);
      if (content.empty()) continue;
      printed += fmt::format("<details><summary>{} {}: {}</summary><pre>{}</pre></details>\n",
                             escaped(name), part, output, content);
    }
  }
  return titled(label, table({"phase", "case", "", ""}, rows) + printed);
}

/// Each timed thing's label and its cases: the variants, or else the last phase.
std::vector<std::pair<std::string, Json>> timed_things(const Json& result) {
  std::vector<std::pair<std::string, Json>> things;
  for (const Json& variant : field(result, "variants"))
    things.emplace_back(variant.at("file"), variant.at("cases"));
  if (const Json& runs = field(result, "runs"); !runs.empty())
    things.emplace_back(result.at("file"), runs.back().at("cases"));
  return things;
}

std::string samples(const Json& result) {
  std::vector<std::pair<std::string, std::vector<Distribution>>> by_case;
  std::vector<Curve> curves;
  for (const auto& [label, cases] : timed_things(result)) {
    Curve curve = {label};
    for (const Json& timed : cases) {
      const std::vector<double> samples_ns = timed.at("samples_ns");
      if (samples_ns.empty() || std::ranges::min(samples_ns) <= 0) continue;
      const std::string line = text(timed, "case");
      auto entry = std::ranges::find(by_case, line, &decltype(by_case)::value_type::first);
      if (entry == by_case.end()) entry = by_case.insert(entry, {line, {}});
      entry->second.push_back({label, samples_ns});
      if (const double bytes = timed.value("bytes", 0.0); bytes > 0)
        curve.points.emplace_back(bytes, arithmetic_mean(samples_ns));
    }
    if (curve.points.size() > 1) curves.push_back(curve);
  }
  std::string distributions;
  for (const auto& [line, rows] : by_case)
    distributions += "<p class=\"dim\">" + line + "</p>" + distribution_chart(rows);
  const Json& speed = field(field(result, "yardsticks"), "copy_bytes_per_s");
  const auto copy = speed.is_null() ? std::nullopt : std::optional(speed.get<double>() / 1e9);
  return titled("Time against size", curves.empty() ? "" : scaling_chart(curves, copy)) +
         titled("Samples", distributions);
}

std::string variants(const Json& result) {
  std::string rows;
  std::vector<Interval> intervals;
  for (const Json& variant : field(result, "variants")) {
    rows += row({text(variant, "file"), time(variant, "score_s"), ratio_text(variant),
                 coloured(variant, "outcome") + " " + text(variant, "error")});
    if (ratio_text(variant).empty()) continue;
    const auto add = [&](const Json& entry, const std::string& label, const std::string& outcome) {
      intervals.push_back(
          {label, entry.at("ratio"), entry.at("ratio_low"), entry.at("ratio_high"), outcome});
    };
    add(variant, variant.at("file"), variant.at("outcome"));
    for (const Json& timed : variant.at("cases")) {
      if (variant.at("cases").size() > 1) add(timed, "… " + plain(timed.at("case")), "dim");
    }
  }
  return titled("Variants",
                table({"file", "time", "over the baseline's (95%)", "outcome"}, rows) +
                    (intervals.empty() ? "" : interval_chart(intervals, result.at("threshold"))));
}

/// The first two parameters. Each cell is the best point over any others; stronger is faster.
std::string heat_map(const Json& axes, const Json& points) {
  if (axes.empty() || points.empty() || points.front().at("score_s").is_null()) return {};
  const auto across = axes.size() > 1 ? std::next(axes.begin()) : axes.begin();
  const auto down = axes.begin();
  const bool has_rows = axes.size() > 1;
  std::map<std::pair<Json, Json>, const Json*> cells;
  for (const Json& point : points) {
    const Json& parameters = point.at("params");
    cells.try_emplace({has_rows ? parameters.at(down.key()) : Json(), parameters.at(across.key())},
                      &point);
  }
  std::vector<std::string> names = {
      escaped(has_rows ? down.key() + " \\ " + across.key() : across.key())};
  for (const Json& value : *across) names.push_back(escaped(plain(value)));
  std::string html = row(names, "th");
  for (const Json& value : has_rows ? *down : Json::array({nullptr})) {
    html += "<tr><th>" + escaped(plain(value)) + "</th>";
    for (const Json& column : *across) {
      const Json& point = *cells.at({value, column});
      if (point.at("score_s").is_null()) {
        html += "<td>" + coloured(point, "verdict") + "</td>";
        continue;
      }
      const double speed =
          points.front().at("score_s").get<double>() / point.at("score_s").get<double>();
      html += fmt::format("<td style=\"--heat: {:.0f}%\">{}</td>",
                          55 * std::pow(std::min(speed, 1.0), 6), time(point, "score_s"));
    }
    html += "</tr>\n";
  }
  return "<table class=\"heat\">" + html + "</table>\n";
}

std::string points(const Json& result) {
  std::string rows;
  std::size_t listed = 0;
  for (const Json& point : field(result, "points")) {
    if (point.at("verdict") == "pass" && ++listed > max_listed_points) continue;
    std::string name;
    for (const auto& [key, value] : point.at("params").items())
      name += escaped(key + "=" + plain(value)) + " ";
    rows += row({name, coloured(point, "verdict"), time(point, "score_s"),
                 text(point, "stage") + text(point, "error"), coloured(point, "outcome")});
  }
  return titled("Heat map", heat_map(field(result, "params"), field(result, "points"))) +
         titled("Points", table({"point", "", "time", "", "against the unchanged file"}, rows));
}

std::string kernels(const Json& result) {
  std::string rows;
  for (const Json& kernel : field(result, "kernels")) {
    rows +=
        row({text(kernel, "name"), time(kernel, "gap_s"), time(kernel, "time_s"),
             text(kernel, "registers"), text(kernel, "shared_bytes"), text(kernel, "spill_bytes")});
  }
  return titled("Kernels",
                table({"kernel", "gap", "time", "registers", "shared B", "spills B"}, rows));
}

}  // namespace

std::string html_section(std::string_view result_json) {
  const Json result = Json::parse(result_json, nullptr, /*allow_exceptions=*/false);
  if (!result.contains("schema") || !result.contains("verdict")) {
    throw std::runtime_error("it is not a result that --json wrote");
  }
  if (result["schema"] != json_schema_version) throw std::runtime_error("a newer Kettle wrote it");
  try {
    return "<section>\n" + heading(result) + findings(result) + variants(result) + points(result) +
           kernels(result) + samples(result) + phases(field(result, "runs"), "Cases") +
           phases(field(result, "secret_runs"), "The secret run") + "</section>\n";
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("it is damaged: {}", error.what()));
  }
}

std::string html_page(const std::vector<std::string>& sections) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Kettle</title>
<style>{}</style>
{}</html>
)",
                     html_style, fmt::join(sections, ""));
}

}  // namespace kettle
