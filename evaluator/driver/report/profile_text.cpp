#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "driver/report/tuning_text.h"
#include "result/time_format.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::size_t max_name_length = 48;
constexpr std::size_t max_listed_kernels = 8;

std::string time_text(const std::optional<double>& ns) {
  return ns && *ns > 0 ? format_time(*ns) : "";
}

std::string count_text(const std::optional<std::int64_t>& count) {
  return count ? std::to_string(*count) : "";
}

/// Without what most of torch's kernels have in common.
std::string short_name(std::string_view kernel) {
  std::string name(kernel.starts_with("void ") ? kernel.substr(5) : kernel);
  for (const char* scope : {"at::native::", "(anonymous namespace)::"}) {
    name = replace_all(name, scope, "");
  }
  return shortened(name, max_name_length);
}

void add_sass(Lines& lines, const Profile& profile, const Console& console) {
  std::vector<KernelProfile> kernels = profile.kernels;
  for (const CaseProfile& timed : profile.cases) append(kernels, timed.kernels);
  std::set<std::string_view> shown;
  for (const KernelProfile& kernel : kernels) {
    if (kernel.sass.empty() || !shown.insert(kernel.sass).second) continue;
    lines.insert(lines.end(), {"", console.styled(Style::Bold, printable(kernel.name))});
    for (const std::string_view line : split_lines(kernel.sass))
      lines.push_back("  " + printable(line));
  }
}

void add_resources(Lines& lines, const Profile& profile, const Console& console) {
  std::vector<Row> rows = {{"kernel", "registers", "shared B", "spills B"}};
  for (const KernelProfile& kernel : profile.kernels) {
    rows.push_back({short_name(kernel.name), count_text(kernel.registers),
                    count_text(kernel.shared_bytes), count_text(kernel.spill_bytes)});
  }
  if (rows.size() > 1) add_table(lines, rows, console);
}

void add_kernels(Lines& lines, const CaseProfile& timed, const Console& console) {
  std::vector<Row> rows = {{"kernel", "count", "time", "share", "idle before", "grid", "block",
                            "registers", "shared B", "spills B"}};
  double listed_ns = 0;
  for (const KernelProfile& kernel : timed.kernels) {
    if (rows.size() > max_listed_kernels) {
      const double rest_ns = timed.busy_ns() - listed_ns;
      rows.push_back({fmt::format("{} more", timed.kernels.size() - max_listed_kernels), "",
                      format_time(rest_ns), percent(rest_ns / timed.busy_ns()), ""});
      break;
    }
    listed_ns += kernel.time_ns.value_or(0);
    rows.push_back({short_name(kernel.name), std::to_string(kernel.launches),
                    time_text(kernel.time_ns),
                    percent(kernel.time_ns.value_or(0) / timed.busy_ns()), time_text(kernel.gap_ns),
                    fmt::format("{}", fmt::join(kernel.grid, "x")),
                    fmt::format("{}", fmt::join(kernel.block, "x")), count_text(kernel.registers),
                    count_text(kernel.shared_bytes), count_text(kernel.spill_bytes)});
  }
  if (rows.size() > 1) add_table(lines, rows, console);
}

std::string limit_text(const CaseProfile& timed) {
  const auto against = [&](const char* bound, double ns) {
    return fmt::format("{}; it takes {:.2f} times that bound", bound, timed.score_ns / ns);
  };
  switch (timed.limit()) {
    case CaseProfile::Limit::Memory: return against("memory", timed.memory_ns);
    case CaseProfile::Limit::Compute: return against("compute", timed.costs.compute_ns);
    case CaseProfile::Limit::TensorCores:
      return against("compute, on tensor cores", timed.costs.tensor_core_ns) +
             ". Neither bound applies if it does less arithmetic than the reference";
    case CaseProfile::Limit::Launches: break;
  }
  return fmt::format("launches; the GPU works for {} of the time",
                     percent(timed.busy_ns() / timed.score_ns));
}

void add_parts(Lines& lines, const CaseProfile& timed, const TimeBreakdown& card,
               const Console& console) {
  const CaseCosts& costs = timed.costs;
  std::string rates = fmt::format("{:.0f} GB/s", static_cast<double>(timed.bytes) / timed.score_ns);
  if (costs.operations > 0) {
    rates += fmt::format(", {:.1f} TFLOP/s", costs.operations / timed.score_ns / 1e3);
  }
  std::vector<Row> rows = {
      {"part", "time", ""},
      {"score", format_time(timed.score_ns), rates},
      {"kernels", time_text(timed.busy_ns()), ""},
      {"idle", format_time(timed.idle_ns()), "between them, with tracing on, which slows launches"},
      {"host", format_time(costs.host_ns),
       card.flush_ns > 1e4 ? "the flush hides up to " + format_time(card.flush_ns) : ""},
      {"memory bound", format_time(timed.memory_ns),
       fmt::format("{:.0f} GB/s, as a copy on this card", card.copy_bytes_per_ns)}};
  if (costs.operations == 0) {
    rows.push_back({"compute bound", "none",
                    "the reference has no product, convolution or factorisation to count"});
  } else {
    rows.push_back({"compute bound", format_time(costs.compute_ns),
                    fmt::format("the reference's {:.3g} GFLOP, as a large product on this card",
                                costs.operations / 1e9)});
  }
  if (costs.tensor_core_ns < costs.compute_ns * 0.8) {
    rows.push_back({"", format_time(costs.tensor_core_ns), "in 16 bits, on tensor cores"});
  }
  add_table(lines, rows, console);
  lines.push_back("  limited by " + limit_text(timed));
}

/// In the words of Nsight Compute's guide to its stall reasons.
std::string stall_text(const KernelDigest& digest) {
  static const std::map<std::string_view, const char*> meanings = {
      {"barrier", "waiting for other warps at a barrier"},
      {"gmma", "waiting for a warp group's matrix product"},
      {"lg_throttle", "too many global or local accesses queued"},
      {"long_scoreboard", "waiting for global or local memory"},
      {"math_pipe_throttle", "an arithmetic pipe is full"},
      {"membar", "waiting at a memory fence"},
      {"mio_throttle", "too many shared-memory accesses queued"},
      {"no_instruction", "waiting for instructions to be fetched"},
      {"not_selected", "ready, while another warp runs"},
      {"short_scoreboard", "waiting for shared memory or a special function"},
      {"wait", "waiting for the last instruction's result"}};
  const auto meaning = meanings.find(digest.stall);
  return fmt::format("{}, {} of warps' time{}", digest.stall, percent(digest.stall_share),
                     meaning == meanings.end() ? "" : fmt::format(": {}", meaning->second));
}

void add_digest(Lines& lines, const KernelDigest& digest, const Console& console) {
  const auto share = [](const std::optional<double>& value) {
    return value ? percent(*value) : "?";
  };
  std::vector<Row> rows = {
      {fmt::format("{} ({} of the time)", short_name(digest.name), percent(digest.share))},
      {"  occupancy",
       fmt::format("{} of a possible {}{}{}", share(digest.occupancy),
                   share(digest.possible_occupancy),
                   digest.occupancy_limit.empty() ? "" : ", limited by ", digest.occupancy_limit)}};
  if (const auto& spills = digest.spill_instructions) {
    rows.push_back(
        {"  spills", *spills > 0 ? fmt::format("{:.0f} local loads and stores", *spills) : "none"});
  }
  rows.push_back(
      {"  bandwidth",
       fmt::format("{:.0f} GB/s, {} of the peak; compute is at {}", digest.bytes_per_ns.value_or(0),
                   share(digest.memory_share), share(digest.compute_share))});
  if (!digest.stall.empty()) rows.push_back({"  main stall", stall_text(digest)});
  add_table(lines, rows, console);
}

}  // namespace

void add_profile_text(Lines& lines, const Profile& profile, const TimeBreakdown& card,
                      const Console& console) {
  add_sass(lines, profile, console);
  if (profile.cases.empty()) add_resources(lines, profile, console);
  for (const CaseProfile& timed : profile.cases) {
    lines.insert(lines.end(), {"", console.styled(Style::Bold, printable(timed.line))});
    add_kernels(lines, timed, console);
    add_parts(lines, timed, card, console);
  }
  if (profile.ncu_report.empty()) return;
  add_sentence(lines, "Nsight Compute's report of the last case is in " + profile.ncu_report);
  for (const KernelDigest& digest : profile.digests) add_digest(lines, digest, console);
}

}  // namespace kettle
