#include "result/tuning_json.h"

#include "result/result_json.h"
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
               {"source_hash", variant.source_hash},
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
    cases.back()["outcome"] = name_of(timed.speed);
    cases.back()["samples_ns"] = timed.samples_ns;
  }
  Json& findings = json["findings"] = Json::array();
  for (const Finding& finding : variant.findings) findings.push_back(finding_json(finding));
  return json;
}

/// A number if that loses nothing of how it was written.
Json value_json(const std::string& text) {
  const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_number() && value.dump() == text ? value : Json(text);
}

Json parameters_json(const Parameters& parameters) {
  Json json = Json::object();
  for (const auto& [name, value] : parameters) json[name] = value_json(value);
  return json;
}

Json point_json(const Point& point) {
  const bool passed = point.outcome.passed();
  const bool has_ratio = point.is_timed() && point.baseline_ns > 0;
  const bool was_judged = has_ratio && point.stage == Point::Stage::Finalist;
  return {{"params", parameters_json(point.parameters)},
          {"verdict", point.outcome.verdict()},
          {"error", point.outcome.message},
          {"score_s", point.is_timed() ? seconds(point.score_ns) : Json()},
          {"ratio", has_ratio ? Json(point.relative_time()) : Json()},
          {"outcome", was_judged ? Json(name_of(point.speed)) : Json()},
          {"stage", passed ? Json(name_of(point.stage)) : Json()},
          {"device", point.device},
          {"machine", or_null(point.machine)}};
}

Json kernel_json(const KernelProfile& kernel) {
  Json json = {{"name", kernel.name},
               {"time_s", seconds(kernel.time_ns)},
               {"gap_s", seconds(kernel.gap_ns)},
               {"grid", kernel.grid},
               {"block", kernel.block},
               {"registers", kernel.registers},
               {"shared_bytes", kernel.shared_bytes},
               {"spill_bytes", kernel.spill_bytes}};
  if (!kernel.sass.empty()) json["sass"] = kernel.sass;
  return json;
}

Json case_json(const CaseProfile& timed) {
  const auto if_counted = [&](double value) {
    return timed.costs.operations > 0 ? Json(value) : Json();
  };
  Json kernels = Json::array();
  for (const KernelProfile& kernel : timed.kernels) {
    kernels.push_back(kernel_json(kernel));
    kernels.back()["count"] = kernel.launches;
    kernels.back()["share"] = kernel.time_ns.value_or(0) / timed.busy_ns();
  }
  return {{"case", timed.line},
          {"score_s", seconds(timed.score_ns)},
          {"idle_s", seconds(timed.idle_ns())},
          {"host_s", seconds(timed.costs.host_ns)},
          {"memory_bound_s", seconds(timed.memory_ns)},
          {"operations", if_counted(timed.costs.operations)},
          {"compute_bound_s", if_counted(timed.costs.compute_ns / 1e9)},
          {"tensor_core_bound_s", if_counted(timed.costs.tensor_core_ns / 1e9)},
          {"limit", name_of(timed.limit())},
          {"kernels", kernels}};
}

Json digest_json(const KernelDigest& digest) {
  return {{"name", digest.name},
          {"share", digest.share},
          {"occupancy", digest.occupancy},
          {"possible_occupancy", digest.possible_occupancy},
          {"occupancy_limit", or_null(digest.occupancy_limit)},
          {"spill_instructions", digest.spill_instructions},
          {"bytes_per_s", digest.bytes_per_ns ? Json(*digest.bytes_per_ns * 1e9) : Json()},
          {"memory_share", digest.memory_share},
          {"compute_share", digest.compute_share},
          {"stall", or_null(digest.stall)},
          {"stall_share", digest.stall_share}};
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
  if (sweep.winners.empty()) return;
  for (const CaseWinner& winner : sweep.winners) {
    document["winners"].push_back({{"case", winner.case_line},
                                   {"params", parameters_json(winner.parameters)},
                                   {"score_s", seconds(winner.score_ns)},
                                   {"ratio", winner.ratio}});
  }
  document["score_s"] = seconds(sweep.winners_score_ns);
  document["geomean_s"] = seconds(sweep.winners_geomean_ns());
  document["dispatch_table"] = sweep.dispatch_table;
}

void add_json(Json& document, const Profile& profile) {
  document["ncu_report"] = profile.ncu_report.empty() ? Json() : Json(profile.ncu_report);
  Json& kernels = document["kernels"] = Json::array();
  for (const KernelProfile& kernel : profile.kernels) kernels.push_back(kernel_json(kernel));
  Json& cases = document["cases"] = Json::array();
  for (const CaseProfile& timed : profile.cases) cases.push_back(case_json(timed));
  Json& digests = document["ncu_kernels"] = Json::array();
  for (const KernelDigest& digest : profile.digests) digests.push_back(digest_json(digest));
}

}  // namespace kettle
