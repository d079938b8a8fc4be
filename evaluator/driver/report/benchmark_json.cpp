#include "driver/report/benchmark_json.h"

#include <unistd.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <fstream>

#include <fmt/chrono.h>

#include "support/json.h"
#include "support/text.h"

// Google Benchmark's own reporter is not used, since it comes only as a shared C++ library, which a
// driver with its own C++ runtime cannot call.

namespace kettle {
namespace {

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

void add_runs(Json& runs, const Series& series, std::int64_t family) {
  const auto add = [&](const std::string& name, const Json& kind, double nanoseconds) {
    Json run = {{"name", name},
                {"family_index", family},
                {"per_family_instance_index", 0},
                {"run_name", series.name},
                {"repetitions", series.samples_ns.size()},
                {"threads", 1},
                {"iterations", 1},
                {"real_time", nanoseconds},
                {"cpu_time", nanoseconds},
                {"time_unit", "ns"}};
    run.update(kind);
    runs.push_back(std::move(run));
  };
  for (std::size_t i = 0; i < series.samples_ns.size(); ++i) {
    add(series.name, {{"run_type", "iteration"}, {"repetition_index", i}}, series.samples_ns[i]);
  }
  if (series.samples_ns.size() < 2) return;
  const Statistics statistics = summarise(series.samples_ns);
  for (const auto& [name, value] :
       {std::pair("mean", statistics.mean), {"stddev", statistics.deviation}}) {
    add(series.name + '_' + name,
        {{"run_type", "aggregate"}, {"aggregate_name", name}, {"aggregate_unit", "time"}}, value);
  }
}

/// Empty if there is none that starts so, or no such file.
std::string first_line(const std::string& path, std::string_view start = {}) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(start)) return line;
  }
  return {};
}

long number_in(std::string_view text) {
  const std::string rest(text.substr(text.find(':') + 1));
  return std::strtol(rest.c_str(), nullptr, 10);
}

Json cpu_caches() {
  Json caches = Json::array();
  while (true) {
    const auto about = [&](const char* name) {
      return first_line(
          fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/{}", caches.size(), name));
    };
    if (about("size").empty()) return caches;
    int sharing = 0;
    for (const char digit : replace_all(about("shared_cpu_map"), ",", "")) {
      sharing += std::popcount(std::stoul(std::string(1, digit), nullptr, 16));
    }
    caches.push_back({{"type", about("type")},
                      {"level", number_in(about("level"))},
                      {"size", number_in(about("size")) << 10},
                      {"num_sharing", sharing}});
  }
}

Json context(const Result& result) {
  std::array<double, 3> load = {};
  getloadavg(load.data(), load.size());
  const std::string governor = first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
  return {{"date", fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)))},
          {"host_name", result.system.hostname},
          {"executable", "kettle"},
          {"num_cpus", sysconf(_SC_NPROCESSORS_ONLN)},
          {"mhz_per_cpu", number_in(first_line("/proc/cpuinfo", "cpu MHz"))},
          {"cpu_scaling_enabled", !governor.empty() && governor != "performance"},
          {"caches", cpu_caches()},
          {"load_avg", load},
          {"library_build_type", "release"}};
}

}  // namespace

std::string benchmark_json(const Result& result) {
  Json runs = Json::array();
  std::int64_t family = 0;
  for (const Series& series : series_of(result)) add_runs(runs, series, family++);
  return to_text({{"context", context(result)}, {"benchmarks", runs}}, 2) + '\n';
}

}  // namespace kettle
