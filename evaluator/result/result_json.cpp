#include "result/result_json.h"

#include <fmt/chrono.h>

#include "support/json.h"

namespace kettle {
namespace {

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

std::string iso_8601(std::chrono::system_clock::time_point time) {
  const auto micros =
      std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch()).count();
  return fmt::format("{:%FT%T}.{:06}+00:00", fmt::gmtime(std::time_t{micros / 1'000'000}),
                     micros % 1'000'000);
}

Json program_json(const ProgramRun& program, bool success) {
  return {{"success", success},    {"command", program.command},     {"stdout", program.out},
          {"stderr", program.err}, {"exit_code", program.exit_code}, {"duration", program.seconds}};
}

Json compilation_json(const Compilation& compilation) {
  Json json = program_json(compilation.compiler, compilation.compiler.exit_code == 0);
  json["nvcc_found"] = compilation.nvcc_found;
  json["nvcc_version"] = "";
  json["cached"] = compilation.cached;
  return json;
}

Json run_json(const PhaseResult& phase, const ProgramRun& run) {
  Json json = program_json(run, phase.outcome.reached_verdict());
  json["passed"] = phase.outcome.passed();
  json["result"] = Json::object();
  for (const auto& [key, value] : phase.flat) json["result"][key] = value;
  return json;
}

Json phase_json(const PhaseResult& phase) {
  Json cases = Json::array();
  for (const CaseResult& result : phase.cases) {
    cases.push_back({{"case", result.line},
                     {"passed", result.verdict.passed()},
                     {"samples_ns", result.samples_ns}});
  }
  return {{"start", iso_8601(phase.start)},
          {"end", iso_8601(phase.end)},
          {"compilation", phase.compilation ? compilation_json(*phase.compilation) : Json()},
          {"run", phase.run ? run_json(phase, *phase.run) : Json()},
          {"profile", nullptr},
          {"warm", phase.warm},
          {"cases", cases}};
}

Json findings_json(const Result& result) {
  Json findings = Json::array();
  for (const auto& [finding, case_line] : result.findings()) {
    findings.push_back({{"code", finding.code},
                        {"severity", finding.severity},
                        {"message", finding.message},
                        {"fix", finding.fix},
                        {"case", case_line}});
  }
  return findings;
}

Json system_json(const System& system) {
  return {{"gpu", system.gpu},           {"device_count", system.device_count},
          {"cpu", system.cpu},           {"runtime", system.runtime},
          {"platform", system.platform}, {"torch", system.torch},
          {"hostname", system.hostname}};
}

}  // namespace

std::string result_json(const Result& result) {
  Json runs = Json::object();
  for (const PhaseResult& phase : result.phases) runs[name_of(phase.phase)] = phase_json(phase);
  const Json json = {{"schema", json_schema_version},
                     {"verdict", result.outcome.verdict()},
                     {"exit_code", result.outcome.code},
                     {"success", !result.phases.empty()},
                     {"error", result.outcome.message},
                     {"board", or_null(result.board)},
                     {"device", or_null(result.device)},
                     {"engine", or_null(result.engine)},
                     {"file", result.file},
                     {"source_hash", or_null(result.source_hash)},
                     {"secret_seed", or_null(result.secret_seed)},
                     {"score_s", or_null(result.score())},
                     {"geomean_s", or_null(result.geomean())},
                     {"is_board_score", result.is_board_score()},
                     {"notices", result.notices},
                     {"findings", findings_json(result)},
                     {"system", system_json(result.system)},
                     {"runs", runs}};
  return to_text(json, 2) + '\n';
}

}  // namespace kettle
