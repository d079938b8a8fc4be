#include "result/tuning_json.h"

#include "support/text.h"

namespace kettle {
namespace {

Json seconds(const std::optional<double>& nanoseconds) {
  return nanoseconds ? Json(*nanoseconds / 1e9) : Json();
}

void add_ratio(Json& json, const std::optional<Ratio>& ratio) {
  json["ratio"] = ratio ? Json(ratio->value) : Json();
  json["ratio_low"] = ratio ? Json(ratio->low) : Json();
  json["ratio_high"] = ratio ? Json(ratio->high) : Json();
}

Json variant_json(const Variant& variant) {
  Json json = {{"file", variant.file},
               {"verdict", variant.outcome.verdict()},
               {"error", variant.outcome.message},
               {"score_s", seconds(variant.score_ns)},
               {"outcome", name_of(variant.speed)}};
  add_ratio(json, variant.ratio);
  json["process_spread"] = variant.ratio ? Json(variant.ratio->process_spread) : Json();
  Json& cases = json["cases"] = Json::array();
  for (const Variant::Case& timed : variant.cases) {
    cases.push_back(
        {{"case", timed.line}, {"bytes", timed.bytes}, {"score_s", seconds(timed.time_ns)}});
    add_ratio(cases.back(), timed.ratio);
    cases.back()["samples_ns"] = timed.samples_ns;
  }
  return json;
}

/// A number if that loses nothing of how it was written.
Json value_json(const std::string& text) {
  const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_number() && value.dump() == text ? value : Json(text);
}

Json point_json(const Point& point) {
  Json parameters = Json::object();
  for (const auto& [name, value] : point.parameters) parameters[name] = value_json(value);
  const bool passed = point.outcome.passed();
  const bool has_ratio = passed && point.baseline_ns > 0;
  const bool was_judged = has_ratio && point.stage == Point::Stage::Finalist;
  return {{"params", parameters},
          {"verdict", point.outcome.verdict()},
          {"error", point.outcome.message},
          {"score_s", passed ? seconds(point.score_ns) : Json()},
          {"ratio", has_ratio ? Json(point.relative_time()) : Json()},
          {"outcome", was_judged ? Json(name_of(point.speed)) : Json()},
          {"stage", passed ? Json(name_of(point.stage)) : Json()},
          {"device", point.device}};
}

}  // namespace

void add_json(Json& document, const Comparison& comparison) {
  document["threshold"] = comparison.threshold;
  document["rounds"] = comparison.rounds;
  Json& variants = document["variants"] = Json::array();
  for (const Variant& variant : comparison.variants) variants.push_back(variant_json(variant));
}

void add_json(Json& document, const Sweep& sweep) {
  document["journal"] = sweep.journal;
  Json& axes = document["params"] = Json::object();
  for (const auto& [name, values] : sweep.axes) {
    for (const std::string& value : values) axes[name].push_back(value_json(value));
  }
  Json& points = document["points"] = Json::array();
  for (const Point& point : sweep.points) points.push_back(point_json(point));
}

void add_json(Json& document, const Profile& profile) {
  document["ncu_report"] = profile.ncu_report.empty() ? Json() : Json(profile.ncu_report);
  Json& kernels = document["kernels"] = Json::array();
  for (const KernelProfile& kernel : profile.kernels) {
    kernels.push_back({{"name", kernel.name},
                       {"time_s", seconds(kernel.time_ns)},
                       {"gap_s", seconds(kernel.gap_ns)},
                       {"grid", kernel.grid},
                       {"block", kernel.block},
                       {"registers", kernel.registers},
                       {"shared_bytes", kernel.shared_bytes},
                       {"spill_bytes", kernel.spill_bytes}});
    if (!kernel.sass.empty()) kernels.back()["sass"] = kernel.sass;
  }
}

}  // namespace kettle
