#include "driver/check/time_findings.h"

#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "result/time_format.h"

namespace kettle {
namespace {

/// A kernel that only reads can beat a copy by about a tenth.
constexpr double least_plausible_share = 0.85;

/// A smaller gap is within what runs differ by.
constexpr double noticeable_share = 0.05;
constexpr double noticeable_ns = 3000;

/// Between ranked samples the host's caches go cold, and a call takes a few times longer.
constexpr double cold_launch_factor = 3;

/// The board's machines may well be twice as slow as this one.
constexpr double risky_share_of_limit = 0.5;

Finding warning(FindingCode code, std::string message, const char* fix) {
  return {.code = code, .severity = Severity::Warning, .message = std::move(message), .fix = fix};
}

}  // namespace

std::optional<Finding> judge_score(const Statistics& ranked, const TimeBreakdown& breakdown,
                                   bool is_noisy) {
  if (ranked.mean < least_plausible_share * breakdown.floor_ns) {
    return warning("below-floor",
                   fmt::format("it scores {}, and this card needs {} just to move the data",
                               format_time(ranked.mean), format_time(breakdown.floor_ns)),
                   "suspect the measurement: work that is skipped, remembered or done off the "
                   "default queue. The board removes such scores");
  }
  const double wait_ns = ranked.mean - breakdown.queued_ns;
  const bool is_late =
      breakdown.launch_ns * (is_noisy ? 1 : cold_launch_factor) > breakdown.flush_ns;
  if (breakdown.queued_ns == 0 || !is_late || wait_ns < noticeable_ns ||
      wait_ns < noticeable_share * breakdown.queued_ns) {
    return std::nullopt;
  }
  return warning("launch-bound",
                 fmt::format("it scores {}, but its work takes {} once queued: the GPU waits for "
                             "the host, which spends {} or more in each call",
                             format_time(ranked.mean), format_time(breakdown.queued_ns),
                             format_time(breakdown.launch_ns)),
                 "launch fewer kernels, and move allocation and other Python out of the call");
}

Findings find_persisting_cache(const std::vector<Line>& lines) {
  constexpr std::array names = {"PersistingL2CacheSize", "AccessPropertyPersisting",
                                "PERSISTING_L2"};
  Findings findings;
  for (const Line& line : lines) {
    const auto is_named = [&](const char* name) { return line.code.find(name) != line.code.npos; };
    if (std::ranges::none_of(names, is_named)) continue;
    findings.push_back(warning("below-floor",
                               "it sets data to persist in L2, which can outlast the board's flush",
                               "remove the setting: a score that gains from it is not accepted"));
    findings.back().line = line.number;
  }
  return findings;
}

std::optional<Finding> judge_build_time(double cold_seconds) {
  if (cold_seconds <= risky_share_of_limit * server_build_seconds) return std::nullopt;
  return warning("timeout-risk",
                 fmt::format("building from nothing takes {:.0f} s here, and the board allows {:g}",
                             cold_seconds, server_build_seconds),
                 "keep torch's headers out of the CUDA source, as `kettle pack` does, and "
                 "instantiate fewer templates");
}

std::optional<Finding> judge_triton_time(double cold_seconds, double limit_seconds) {
  if (cold_seconds <= risky_share_of_limit * limit_seconds) return std::nullopt;
  return warning(
      "timeout-risk",
      fmt::format("compiling its Triton kernels takes {:.0f} s here, and the board allows "
                  "{:g} for a whole phase",
                  cold_seconds, limit_seconds),
      "autotune over fewer configurations, and make fewer arguments constexpr");
}

std::optional<Finding> judge_run_time(const PhaseResult& phase, double limit_seconds,
                                      const Schedule* schedule) {
  constexpr const char* fix = "make the slow case faster: a slower runner may time out";
  // A build that was cached here is not on the board.
  const double unspent = phase.spent ? phase.cold_build_seconds - phase.spent->compiling : 0;
  const double seconds = phase.run ? phase.run->seconds + std::max(0.0, unspent) : 0;
  if (seconds > risky_share_of_limit * limit_seconds) {
    return warning("timeout-risk",
                   fmt::format("the {} phase takes {:.3g} s here, and the board allows {:g}",
                               name_of(phase.phase), seconds, limit_seconds),
                   phase.cold_build_seconds > seconds / 2
                       ? "shorten its build, which is most of that: a slower runner may time out"
                       : fix);
  }
  for (const CaseResult& timed : phase.cases) {
    if (!schedule || !timed.statistics) continue;
    const double mean = timed.statistics->mean;
    if (mean * schedule->max_samples <= schedule->budget_seconds * 1e9) continue;
    Finding finding = warning(
        "timeout-risk",
        fmt::format("a call takes {}, so the {} phase's {} samples would overrun its {:g} s budget",
                    format_time(mean), name_of(phase.phase), schedule->max_samples,
                    schedule->budget_seconds),
        fix);
    finding.case_line = timed.line;
    return finding;
  }
  return std::nullopt;
}

std::optional<Finding> judge_activity(const GpuActivity& activity) {
  std::vector<std::string> troubles;
  if (const int count = activity.other_processes; count > 0) {
    troubles.push_back(count == 1 ? "another process is using the GPU"
                                  : fmt::format("{} other processes are using the GPU", count));
  }
  if (!activity.throttled_by.empty()) {
    troubles.push_back(
        fmt::format("the GPU is throttled by {}", fmt::join(activity.throttled_by, " and ")));
  }
  if (troubles.empty()) return std::nullopt;
  return warning("noisy-device", fmt::format("{}", fmt::join(troubles, ", and ")),
                 "time it again on a card that is idle and cool");
}

}  // namespace kettle
