#include "driver/profile/ncu_digest.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include <boost/tokenizer.hpp>

#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t most_kernels = 4;
constexpr double least_share = 0.05;

std::vector<std::string> split_csv(std::string_view line) {
  const std::string text(line);
  const boost::tokenizer cells(text, boost::escaped_list_separator<char>("", ",", "\""));
  return {cells.begin(), cells.end()};
}

/// One row of the table.
class Launch {
 public:
  Launch(const std::vector<std::string>& names, const std::vector<std::string>& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells_[names[i]] = cells[i];
  }

  const std::string& kernel() const { return cells_.at("Kernel Name"); }
  double time_ns() const { return number("gpu__time_duration.sum").value_or(0); }

  KernelDigest digest() const {
    KernelDigest digest = {
        .name = kernel(),
        .occupancy = number("sm__warps_active.avg.pct_of_peak_sustained_active", 0.01),
        .possible_occupancy = number("sm__maximum_warps_per_active_cycle_pct", 0.01),
        .occupancy_limit = occupancy_limit(),
        .bytes_per_ns = number("dram__bytes.sum.per_second", 1e-9),
        .memory_share = number("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", 0.01),
        .compute_share = number("sm__throughput.avg.pct_of_peak_sustained_elapsed", 0.01)};
    if (const auto loads = number("sass__inst_executed_local_loads")) {
      digest.spill_instructions = *loads + number("sass__inst_executed_local_stores").value_or(0);
    }
    add_main_stall(digest);
    return digest;
  }

 private:
  std::optional<double> number(const std::string& metric, double scale = 1) const {
    const auto cell = cells_.find(metric);
    const std::string text = cell == cells_.end() ? "" : replace_all(cell->second, ",", "");
    double value = NAN;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return std::isfinite(value) ? std::optional(value * scale) : std::nullopt;
  }

  std::string occupancy_limit() const {
    if (number("launch__waves_per_multiprocessor").value_or(1) < 0.9) return "too few blocks";
    if (number("sm__maximum_warps_per_active_cycle_pct").value_or(100) >= 100) return {};
    using Limit = std::pair<std::string, const char*>;
    const std::array<Limit, 5> limits = {{{"registers", "registers"},
                                          {"shared_mem", "shared memory"},
                                          {"barriers", "barriers"},
                                          {"blocks", "small blocks"},
                                          {"warps", "the size of a block"}}};
    const auto blocks_allowed = [&](const Limit& limit) {
      return number("launch__occupancy_limit_" + limit.first).value_or(HUGE_VAL);
    };
    return std::ranges::min(limits, {}, blocks_allowed).second;
  }

  void add_main_stall(KernelDigest& digest) const {
    constexpr std::string_view start = "smsp__average_warps_issue_stalled_";
    constexpr std::string_view end = "_per_issue_active.ratio";
    double all = 0;
    for (const std::string& metric : std::views::keys(cells_)) {
      if (!metric.starts_with(start) || !metric.ends_with(end)) continue;
      const std::string reason =
          metric.substr(start.size(), metric.size() - start.size() - end.size());
      const double cycles = number(metric).value_or(0);
      all += cycles;
      if (reason == "selected" || cycles <= digest.stall_share) continue;  // That is no stall.
      digest.stall = reason;
      digest.stall_share = cycles;
    }
    if (all > 0) digest.stall_share /= all;
  }

  std::map<std::string, std::string> cells_;
};

}  // namespace

std::vector<KernelDigest> digest_ncu_table(std::string_view csv) {
  std::vector<std::string> names;
  std::map<std::string, std::pair<double, KernelDigest>> longest;
  std::map<std::string, double> times_ns;
  double all_ns = 0;
  for (const std::string_view line : split_lines(csv)) {
    std::vector<std::string> cells = split_csv(line);
    if (std::ranges::count(cells, "Kernel Name") > 0) {
      names = std::move(cells);
    } else if (!names.empty() && cells.size() == names.size()) {
      const Launch launch(names, cells);
      all_ns += launch.time_ns();
      times_ns[launch.kernel()] += launch.time_ns();
      auto& [time_ns, digest] = longest[launch.kernel()];
      if (launch.time_ns() > time_ns)
        std::tie(time_ns, digest) = std::pair(launch.time_ns(), launch.digest());
    }
  }
  std::vector<KernelDigest> digests;
  for (const auto& [name, time_ns] : times_ns) {
    if (time_ns <= least_share * all_ns) continue;
    digests.push_back(longest[name].second);
    digests.back().share = time_ns / all_ns;
  }
  std::ranges::sort(digests, std::greater(), &KernelDigest::share);
  digests.resize(std::min(digests.size(), most_kernels));
  return digests;
}

}  // namespace kettle
