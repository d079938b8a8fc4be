#include "driver/report/charts.h"
#include "driver/report/html_parts.h"

namespace kettle::html {
namespace {

std::string ratio_text(const Value& entry) {
  if (field(entry, "ratio").is_null() || entry.at("ratio_low") == entry.at("ratio_high")) return {};
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", entry.at("ratio").get<double>(),
                     entry.at("ratio_low").get<double>(), entry.at("ratio_high").get<double>());
}

}  // namespace

std::string variants(const Value& result) {
  std::string rows;
  std::vector<Interval> intervals;
  for (const Value& variant : field(result, "variants")) {
    rows += row({text(variant, "file"), time(variant, "score_s"), ratio_text(variant),
                 coloured(variant, "outcome") + " " + text(variant, "error")});
    const Value no_cases = Value::array();
    const Value& cases = field(variant, "cases").size() > 1 ? variant["cases"] : no_cases;
    for (const Value& timed : cases) {
      rows += row({"… " + text(timed, "case"), time(timed, "score_s"), ratio_text(timed),
                   ratio_text(timed).empty() ? "" : coloured(timed, "outcome")});
    }
    if (ratio_text(variant).empty()) continue;
    const auto add = [&](const Value& entry, const std::string& label, const std::string& outcome) {
      intervals.push_back({label, positive(entry.at("ratio")), positive(entry.at("ratio_low")),
                           positive(entry.at("ratio_high")), outcome});
    };
    add(variant, variant.at("file"), variant.at("outcome"));
    for (const Value& timed : cases) {
      add(timed, "… " + plain(timed.at("case")), timed.value("outcome", "dim"));
    }
  }
  return titled(
      "Variants",
      table({"file", "time", "over the baseline's (95%)", "outcome"}, rows) +
          (intervals.empty() ? "" : interval_chart(intervals, positive(result.at("threshold")))));
}

}  // namespace kettle::html
