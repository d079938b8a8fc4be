#pragma once

#include <optional>
#include <string>
#include <vector>

#include "boards/catalog.h"
#include "driver/build/source.h"
#include "driver/machine/gpus.h"
#include "driver/plan/request.h"
#include "process/environment.h"

namespace kettle {

/// A request with everything that it left open decided.
struct Plan {
  Request request;
  Source source;
  Board board;
  bool is_official = false;
  GpuSurvey survey;
  /// Unset on the CPU.
  std::optional<Gpu> gpu;
  /// Whether it cannot run on the CPU at all.
  bool needs_gpu = false;
  /// Whether Triton's interpreter runs its kernels.
  bool is_interpreted = false;
  /// Whether it is for Slurm's nodes, which will each choose their own device.
  bool is_remote = false;
  /// Whether Kettle's own flush stands in for the board's larger one.
  bool has_small_flush = false;
  /// Whether its machine code must have today's line numbers, which reused code may not.
  bool needs_true_lines = false;
  /// What the board needs and this machine lacks, if anything. Then it can at most be compiled.
  std::string shortfall;
  /// What the user should hear before it starts.
  std::vector<std::string> notices;

  std::vector<std::string> cases(Phase phase) const;
  /// The first that the server would pass, whether or not the board then times it.
  std::string warm_up_case(Phase phase) const;
  double timeout(Phase phase) const;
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
