#include "driver/report/html.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/ranges.h>

#include "driver/report/charts.h"
#include "driver/report/html_style.h"
#include "result/result_json.h"
#include "result/time_format.h"
#include "support/json_input.h"

namespace kettle {
namespace {

using Value = nlohmann::json;

constexpr std::size_t max_points_on_a_page = 50;

/// Each takes a few kilobytes, and nobody scrolls through more.
constexpr std::size_t max_sample_charts = 200;

/// A missing field is null, since most belong to only some commands.
const Value& field(const Value& object, const char* name) {
  static const Value null;
  return object.contains(name) ? object.at(name) : null;
}

std::string plain(const Value& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// All that comes from a result reaches the page through `escaped`, and most of it through here.
std::string text(const Value& object, const char* name) {
  return escaped(plain(field(object, name)));
}

/// Charts take logarithms, and can show nothing else.
double positive(const Value& value) {
  const auto number = value.get<double>();
  if (number < 1e-30 || number > 1e30)
    throw std::runtime_error(value.dump() + " is no time, size or ratio");
  return number;
}

/// Those that are there, in the order that they run in.
std::vector<std::pair<std::string, const Value*>> phases_in(const Value& runs) {
  std::vector<std::pair<std::string, const Value*>> found;
  for (const Phase phase : {Phase::Test, Phase::Benchmark, Phase::Leaderboard}) {
    if (runs.contains(name_of(phase))) found.emplace_back(name_of(phase), &runs.at(name_of(phase)));
  }
  return found;
}

std::string time(const Value& object, const char* name) {
  const Value& seconds = field(object, name);
  return seconds.is_null() ? "" : format_time(1e9 * seconds.get<double>());
}

std::string coloured(const Value& object, const char* name) {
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

std::string ratio_text(const Value& entry) {
  if (field(entry, "ratio").is_null() || entry.at("ratio_low") == entry.at("ratio_high")) return {};
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", entry.at("ratio").get<double>(),
                     entry.at("ratio_low").get<double>(), entry.at("ratio_high").get<double>());
}

std::string heading(const Value& result) {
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
  for (const Value& notice : field(result, "notices")) {
    html += fmt::format("<p class=\"note\">Note: {}</p>\n", escaped(plain(notice)));
  }
  return html;
}

std::string findings(const Value& result) {
  std::string html;
  for (const Value& finding : field(result, "findings")) {
    html += fmt::format("<div class=\"finding {}\"><b>{}</b><p>{}</p>", text(finding, "severity"),
                        text(finding, "code"), text(finding, "message"));
    for (const char* name : {"map", "matrix_map"}) {
      std::string map;
      for (const Value& line : field(field(finding, name), "rows"))
        map += escaped(plain(line)) + '\n';
      if (!map.empty()) html += "<pre>" + map + "</pre>";
    }
    for (const char* name : {"file", "line", "output", "case", "fix", "replay"}) {
      if (finding.contains(name))
        html += fmt::format("<p><span class=\"dim\">{}:</span> {}</p>", name, text(finding, name));
    }
    html += "</div>\n";
  }
  std::string unchecked;
  for (const Value& item : field(result, "unchecked"))
    unchecked += "<p>" + escaped(plain(item)) + "</p>\n";
  return titled("Findings", html) + titled("Not checked", unchecked);
}

std::string phases(const Value& runs, const char* label) {
  std::string rows;
  std::string printed;
  for (const auto& [name, found] : phases_in(runs)) {
    const Value& phase = *found;
    const Value& flat = field(field(phase, "run"), "result");
    int index = 0;
    for (const Value& ran : field(phase, "cases")) {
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

/// A chart repeats it on each row, and has room for no more.
std::string label_of(const Value& named) {
  constexpr std::size_t longest = 200;
  return named.at("file").get<std::string>().substr(0, longest);
}

/// Each timed thing's label and its cases: the variants, or else the last phase.
std::vector<std::pair<std::string, const Value*>> timed_things(const Value& result) {
  std::vector<std::pair<std::string, const Value*>> things;
  const auto add = [&](const Value& named, const Value& timed) {
    things.emplace_back(label_of(named), &timed.at("cases"));
  };
  for (const Value& variant : field(result, "variants")) add(variant, variant);
  if (const auto ran = phases_in(field(result, "runs")); !ran.empty())
    add(result, *ran.back().second);
  return things;
}

std::string samples(const Value& result) {
  std::vector<std::string> lines;
  std::map<std::string, std::vector<Distribution>> by_case;
  std::vector<Curve> curves;
  for (const auto& [label, cases] : timed_things(result)) {
    Curve curve = {label};
    for (const Value& timed : *cases) {
      const std::vector<double> samples_ns = timed.at("samples_ns");
      if (samples_ns.empty() || std::ranges::min(samples_ns) <= 0) continue;
      std::ranges::for_each(timed.at("samples_ns"), positive);
      const auto [entry, is_new] = by_case.try_emplace(text(timed, "case"));
      if (is_new) lines.push_back(entry->first);
      entry->second.push_back({label, samples_ns});
      if (timed.value("bytes", 0.0) > 0)
        curve.points.emplace_back(positive(timed.at("bytes")), arithmetic_mean(samples_ns));
    }
    if (curve.points.size() > 1) curves.push_back(curve);
  }
  std::string distributions;
  for (const std::string& line :
       std::span(lines).first(std::min(lines.size(), max_sample_charts))) {
    distributions += "<p class=\"dim\">" + line + "</p>" + distribution_chart(by_case[line]);
  }
  if (lines.size() > max_sample_charts) {
    distributions += fmt::format("<p>And {} more cases.</p>\n", lines.size() - max_sample_charts);
  }
  const Value& speed = field(field(result, "yardsticks"), "copy_bytes_per_s");
  const auto copy =
      speed.is_null() || speed == 0 ? std::nullopt : std::optional(positive(speed) / 1e9);
  return titled("Time against size", curves.empty() ? "" : scaling_chart(curves, copy)) +
         titled("Samples", distributions);
}

std::string variants(const Value& result) {
  std::string rows;
  std::vector<Interval> intervals;
  for (const Value& variant : field(result, "variants")) {
    rows += row({text(variant, "file"), time(variant, "score_s"), ratio_text(variant),
                 coloured(variant, "outcome") + " " + text(variant, "error")});
    if (ratio_text(variant).empty()) continue;
    const auto add = [&](const Value& entry, const std::string& label, const std::string& outcome) {
      intervals.push_back({label, positive(entry.at("ratio")), positive(entry.at("ratio_low")),
                           positive(entry.at("ratio_high")), outcome});
    };
    add(variant, variant.at("file"), variant.at("outcome"));
    for (const Value& timed : variant.at("cases")) {
      if (variant.at("cases").size() > 1) add(timed, "… " + plain(timed.at("case")), "dim");
    }
  }
  return titled(
      "Variants",
      table({"file", "time", "over the baseline's (95%)", "outcome"}, rows) +
          (intervals.empty() ? "" : interval_chart(intervals, positive(result.at("threshold")))));
}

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

std::string points(const Value& result) {
  std::string rows;
  std::size_t listed = 0;
  for (const Value& point : field(result, "points")) {
    if (point.at("verdict") == "pass" && ++listed > max_points_on_a_page) continue;
    std::string name;
    for (const auto& [key, value] : point.at("params").items())
      name += escaped(key + "=" + plain(value)) + " ";
    rows += row({name, coloured(point, "verdict"), time(point, "score_s"),
                 text(point, "stage") + text(point, "error"), coloured(point, "outcome")});
  }
  return titled("Heat map", heat_map(field(result, "params"), field(result, "points"))) +
         titled("Points", table({"point", "", "time", "", "against the unchanged file"}, rows));
}

std::string kernels(const Value& result) {
  std::string rows;
  for (const Value& kernel : field(result, "kernels")) {
    rows +=
        row({text(kernel, "name"), time(kernel, "gap_s"), time(kernel, "time_s"),
             text(kernel, "registers"), text(kernel, "shared_bytes"), text(kernel, "spill_bytes")});
  }
  return titled("Kernels",
                table({"kernel", "gap", "time", "registers", "shared B", "spills B"}, rows));
}

}  // namespace

std::string html_section(std::string_view result_json) {
  const Value result = parse_stored_json(result_json);
  if (!result.contains("schema") || !result.contains("verdict")) {
    throw std::runtime_error(
        R"(it is not a result that --json wrote: it has no "schema" or no "verdict")");
  }
  if (!result["schema"].is_number())
    throw std::runtime_error("it is damaged: its \"schema\" is not a number");
  if (result["schema"] != json_schema_version) throw std::runtime_error("a newer Kettle wrote it");
  try {
    return "<section>\n" + heading(result) + findings(result) + variants(result) + points(result) +
           kernels(result) + samples(result) + phases(field(result, "runs"), "Cases") +
           phases(field(result, "secret_runs"), "The secret run") + "</section>\n";
  } catch (const std::exception& error) {
    const std::string_view cause =
        error.what();  // The library starts with its own code, in brackets.
    throw std::runtime_error(fmt::format(
        "it is damaged: {}", cause.substr(cause.starts_with('[') ? cause.find(' ') + 1 : 0)));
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
