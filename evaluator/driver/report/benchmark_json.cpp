#include "driver/report/benchmark_json.h"

#include <sstream>

#include <benchmark/benchmark.h>

#include "support/text.h"

namespace kettle {
namespace {

using Run = benchmark::BenchmarkReporter::Run;

struct Series {
  std::string name;
  std::vector<double> samples_ns;
};

/// "size:1024/seed:1", as Google Benchmark writes arguments.
std::string case_name(std::string_view line) {
  return replace_all(replace_all(line, " ", ""), ";", "/");
}

std::vector<Series> series_of(const Result& result) {
  std::vector<Series> all;
  const std::string board = result.board + "/";
  for (const Variant& variant : result.comparison.value_or(Comparison()).variants) {
    for (const Variant::Case& timed : variant.cases) {
      all.push_back({variant.file + "/" + board + case_name(timed.line), timed.samples_ns});
    }
  }
  for (const Point& point : result.sweep.value_or(Sweep()).points) {
    if (!point.outcome.passed()) continue;
    all.push_back({board + replace_all(to_text(point.parameters), " ", "/"), {point.score_ns}});
  }
  if (result.phases.empty()) return all;
  for (const CaseResult& timed : result.phases.back().cases) {
    if (!timed.statistics) continue;
    // The official engine gives only statistics.
    all.push_back({board + case_name(timed.line), timed.samples_ns.empty()
                                                      ? std::vector{timed.statistics->mean}
                                                      : timed.samples_ns});
  }
  return all;
}

std::vector<Run> runs_of(const Series& series, std::int64_t family) {
  std::vector<Run> runs;
  const auto add = [&](double nanoseconds) -> Run& {
    Run& run = runs.emplace_back();
    run.run_name.function_name = series.name;
    run.family_index = family;
    run.per_family_instance_index = 0;
    run.repetitions = std::ssize(series.samples_ns);
    run.repetition_index = std::ssize(runs) - 1;
    run.time_unit = benchmark::kNanosecond;
    run.real_accumulated_time = run.cpu_accumulated_time = nanoseconds / 1e9;
    return run;
  };
  for (const double sample : series.samples_ns) add(sample);
  if (series.samples_ns.size() < 2) return runs;
  const Statistics statistics = summarise(series.samples_ns);
  for (const auto& [name, value] :
       {std::pair("mean", statistics.mean), {"stddev", statistics.deviation}}) {
    Run& run = add(value);
    run.run_type = Run::RT_Aggregate;
    run.aggregate_name = name;
  }
  return runs;
}

}  // namespace

std::string benchmark_json(const Result& result) {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  benchmark::BenchmarkReporter::Context::executable_name = "kettle";
  reporter.ReportContext({});
  std::int64_t family = 0;
  for (const Series& series : series_of(result)) reporter.ReportRuns(runs_of(series, family++));
  reporter.Finalize();
  return text.str();
}

}  // namespace kettle
