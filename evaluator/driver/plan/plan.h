#pragma once

#include <optional>
#include <string>
#include <vector>

#include "boards/board_gpu.h"
#include "boards/catalog.h"
#include "driver/build/source.h"
#include "driver/machine/gpus.h"
#include "driver/plan/request.h"
#include "process/environment.h"

namespace kettle {

/// Longer than the board allows, since this machine may be slower. That gets its own finding.
inline constexpr double patient_build_seconds = 900;

/// A request with everything that it left open decided.
struct Plan {
  Request request;
  Source source;
  Board board;
  bool is_official = false;
  GpuSurvey survey;
  /// Unset on the CPU.
  std::optional<Gpu> gpu;
  /// The GPU that it is for, as the board names it. Empty if the board lists none.
  std::string target;
  /// Whether its workers only build it for that, on tensors without data.
  bool is_dry_run = false;
  /// Whether it cannot run on the CPU at all.
  bool needs_gpu = false;
  /// Whether Triton's interpreter runs its kernels.
  bool is_interpreted = false;
  /// Whether it is for Slurm's nodes or other machines, which will each choose their own device.
  bool is_remote = false;
  /// Whether Kettle's own flush stands in for the board's larger one.
  bool has_small_flush = false;
  /// Whether its machine code must have today's line numbers, which reused code may not.
  bool needs_true_lines = false;
  /// What the board needs and this machine lacks, if anything. Then it can at most be compiled.
  std::string shortfall;
  /// What the user should hear before it starts.
  std::vector<std::string> notices;

  /// The target, or what stands in for one that is not known.
  BoardGpu stand_in() const { return find_board_gpu(target).value_or(default_board_gpu()); }
  /// Whether `gpu` runs the target's code. Any will do for a target that is not known.
  bool runs_on_target() const;

  std::vector<std::string> cases(Phase phase) const;
  /// Whether the timed phases run only the benchmarks that a CPU has time for, or else a test case.
  bool times_what_fits() const;
  std::vector<std::string> benchmarks_that_fit() const;
  /// The first that the server would pass, whether or not the board then times it.
  std::string warm_up_case(Phase phase) const;
  double timeout(Phase phase) const;
  /// Whether running out of time here says nothing of what it would do on the board.
  bool is_slowed_by_cpu() const;
  /// Unset if cases are timed for as long as the board would, or not at all.
  std::optional<double> budget_seconds() const;

  /// Whether its workers run in Python, for the submission's sake or the task's.
  bool uses_python() const {
    return source.language == Language::Python || board.has_python_task();
  }

  /// What is mixed into the cases' seeds, if anything.
  std::optional<std::int64_t> seed() const;

  /// "cpu" or "cuda:N".
  std::string device_name() const;

  /// The caller's environment, showing only the chosen GPU and with Python's programs on PATH.
  Environment environment() const;
};

/// By `--task`, `--board` or the source's directive, in that order.
Board choose_board(const Request& request, const Source& source, const Catalog& catalog);

/// Throws a `UserError` if the request cannot be met.
Plan make_plan(const Request& request, Source source);

/// Throws a usage error unless Kettle's own harness can run the plan.
void require_native(const Plan& plan, const char* command);

}  // namespace kettle
