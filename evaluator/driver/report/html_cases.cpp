#include <algorithm>
#include <map>
#include <span>

#include "driver/report/charts.h"
#include "driver/report/html_parts.h"
#include "result/statistics.h"
#include "result/time_format.h"

namespace kettle::html {
namespace {

/// Each takes a few kilobytes, and nobody scrolls through more.
constexpr std::size_t max_sample_charts = 200;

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

}  // namespace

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

}  // namespace kettle::html
