#include "result/result_json.h"

#include "result/time_format.h"
#include "result/tuning_json.h"

namespace kettle {
namespace {

Json program_json(const ProgramRun& program, bool success) {
  return {{"success", success},    {"command", program.command},     {"stdout", program.out},
          {"stderr", program.err}, {"exit_code", program.exit_code}, {"duration", program.seconds}};
}

Json compilation_json(const Compilation& compilation) {
  Json json = program_json(compilation.compiler, compilation.compiler.exit_code == 0);
  json["nvcc_found"] = compilation.nvcc_found;
  json["nvcc_version"] = compilation.nvcc_version;
  json["cached"] = compilation.cached;
  return json;
}

Json run_json(const PhaseResult& phase, const ProgramRun& run) {
  Json json = program_json(run, phase.outcome.reached_verdict());
  json["passed"] = phase.outcome.passed();
  Json::object_t flat;  // Filled as a list, since it would search itself for each key.
  for (const auto& [key, value] : phase.flat) flat.emplace_back(key, value);
  json["result"] = std::move(flat);
  return json;
}

Json spent_json(const Spent& spent) {
  return {{"compile_s", spent.compiling},
          {"inputs_s", spent.on_inputs},
          {"kernel_s", spent.in_kernel},
          {"reference_s", spent.checking}};
}

Json phase_json(const PhaseResult& phase) {
  Json cases = Json::array();
  for (const CaseResult& result : phase.cases) {
    cases.push_back({{"case", result.line},
                     {"passed", result.verdict.passed()},
                     {"bytes", result.bytes},
                     {"samples_ns", result.samples_ns}});
  }
  return {{"start", iso_8601(phase.start)},
          {"end", iso_8601(phase.end)},
          {"compilation", phase.compilation ? compilation_json(*phase.compilation) : Json()},
          {"run", phase.run ? run_json(phase, *phase.run) : Json()},
          {"profile", nullptr},
          {"warm", phase.warm},
          {"spent", phase.spent ? spent_json(*phase.spent) : Json()},
          {"cases", cases}};
}

Json runs_json(const std::vector<PhaseResult>& phases) {
  Json runs = Json::object();
  for (const PhaseResult& phase : phases) runs[name_of(phase.phase)] = phase_json(phase);
  return runs;
}

Json map_json(const MismatchMap& map) {
  Json json = {
      {"rows", map.rows}, {"cell_height", map.cell_height}, {"cell_width", map.cell_width}};
  if (!map.entry.empty()) json["entry"] = map.entry;
  return json;
}

Json seeds_json(const SeedRisk& risk) {
  Json cases = Json::array();
  for (const auto& [tally, draws] : risk.cases) {
    cases.push_back(
        {{"case", tally.case_line},
         {"tried", tally.tried},
         {"failed", tally.failed},
         {"failure_rate", static_cast<double>(tally.failed) / static_cast<double>(tally.tried)},
         {"failure_rate_high", rate_bound(tally.failed, tally.tried)},
         {"draws_per_upload", draws},
         {"worst_share", tally.worst_share},
         {"worst_secret_seed", tally.worst_secret_seed},
         {"duration", tally.seconds}});
  }
  return {{"tried", risk.tried()},     {"failed", risk.failed()},
          {"risk", risk.per_upload()}, {"risk_high", risk.per_upload_bound()},
          {"replay", risk.replay},     {"cases", cases}};
}

Json breakdown_json(const TimeBreakdown& breakdown) {
  const auto seconds = [](double ns) { return ns > 0 ? Json(ns / 1e9) : Json(); };
  return {{"floor_s", seconds(breakdown.floor_ns)},
          {"queued_s", seconds(breakdown.queued_ns)},
          {"launch_s", seconds(breakdown.launch_ns)},
          {"flush_s", seconds(breakdown.flush_ns)},
          {"copy_bytes_per_s", breakdown.copy_bytes_per_ns * 1e9}};
}

Json system_json(const System& system) {
  return {{"gpu", system.gpu},           {"device_count", system.device_count},
          {"cpu", system.cpu},           {"runtime", system.runtime},
          {"platform", system.platform}, {"torch", system.torch},
          {"hostname", system.hostname}};
}

}  // namespace

Json finding_json(const Finding& finding) {
  Json json = {{"code", finding.code.name()},
               {"severity", name_of(finding.severity)},
               {"message", finding.message},
               {"fix", finding.fix}};
  if (!finding.case_line.empty()) json["case"] = finding.case_line;
  if (!finding.other_cases.empty()) json["other_cases"] = finding.other_cases;
  if (finding.line > 0) json["line"] = finding.line;
  if (!finding.file.empty()) json["file"] = finding.file;
  if (!finding.replay.empty()) json["replay"] = finding.replay;
  if (finding.output) json["output"] = *finding.output;
  if (!finding.map.rows.empty()) json["map"] = map_json(finding.map);
  if (!finding.matrix_map.rows.empty()) json["matrix_map"] = map_json(finding.matrix_map);
  return json;
}

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

std::string result_json(const Result& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings) findings.push_back(finding_json(finding));
  Json json = {{"schema", json_schema_version},
               {"command", result.command},
               {"run_id", result.run_id},
               {"verdict", result.outcome.verdict()},
               {"exit_code", result.outcome.code},
               {"success", result.has_begun()},
               {"error", result.outcome.message},
               {"board", or_null(result.board)},
               {"device", or_null(result.device)},
               {"machine", or_null(result.machine)},
               {"engine", or_null(result.engine)},
               {"file", result.file},
               {"source_hash", or_null(result.source_hash)},
               {"secret_seed", result.secret_seed},
               {"score_s", result.score()},
               {"score_err_s", result.score_error()},
               {"geomean_s", result.geomean()},
               {"is_board_score", result.is_board_score()},
               {"interpreted", result.is_interpreted},
               {"small_flush", result.has_small_flush},
               {"budget_s", result.budget_seconds},
               {"notices", result.notices},
               {"findings", findings},
               {"unchecked", result.unchecked},
               {"system", system_json(result.system)},
               {"runs", runs_json(result.phases)}};
  if (result.command == "check") {
    json["proof"] = or_null(result.proof);
    json["secret_runs"] = runs_json(result.secret_phases);
    json["seeds"] = result.seeds ? seeds_json(*result.seeds) : Json();
  }
  json["yardsticks"] = result.breakdown ? breakdown_json(*result.breakdown) : Json();
  if (result.comparison) add_json(json, *result.comparison);
  if (result.sweep) add_json(json, *result.sweep);
  if (result.profile) add_json(json, *result.profile);
  return to_text(json, 2) + '\n';
}

}  // namespace kettle
