#pragma once

#include <optional>
#include <vector>

#include "boards/dialect.h"
#include "driver/check/upload/lines.h"
#include "driver/machine/gpu_activity.h"
#include "result/result.h"

namespace kettle {

/// `below-floor` or `launch-bound`, for a ranked case's times. On a noisy card a long wait may be
/// for another process, so the host is blamed only if a warm call outlasts the flush.
std::optional<Finding> judge_score(const Statistics& ranked, const TimeBreakdown& breakdown,
                                   bool is_noisy = false);

/// `below-floor`, for a setting that keeps inputs in the cache through the board's flush.
Findings find_persisting_cache(const std::vector<Line>& lines);

/// `timeout-risk`, for a build that the board would make from nothing.
std::optional<Finding> judge_build_time(double cold_seconds);

/// `timeout-risk`, for Triton's kernels, which the board compiles during its test phase.
std::optional<Finding> judge_triton_time(double cold_seconds, double limit_seconds);

/// `timeout-risk`, for a phase that ran on a GPU. `schedule` is null for the test phase.
std::optional<Finding> judge_run_time(const PhaseResult& phase, double limit_seconds,
                                      const Schedule* schedule);

/// `noisy-device`.
std::optional<Finding> judge_activity(const GpuActivity& activity);

}  // namespace kettle
