#pragma once

// The parts of a result that a worker sends, and that one Kettle sends on to another.

#include "result/finding.h"
#include "result/measurements.h"
#include "result/verdict.h"
#include "support/fields.h"

namespace kettle {

inline void to_json(nlohmann::json& json, const FindingCode& code) {
  json = code.name();
}

inline void from_json(const nlohmann::json& json, FindingCode& code) {
  code = FindingCode(json.get<std::string>());
}

KETTLE_FIELDS(MismatchMap, rows, cell_height, cell_width, entry)
KETTLE_FIELDS(Finding, code, severity, message, fix, case_line, other_cases, line, file, replay,
              map, matrix_map, output, needs_probes, replay_cases)
KETTLE_FIELDS(SeedTally, case_line, tried, failed, worst_share, worst_secret_seed, seconds)
KETTLE_FIELDS(TimeBreakdown, floor_ns, queued_ns, launch_ns, flush_ns, copy_bytes_per_ns)
KETTLE_FIELDS(CaseCosts, host_ns, operations, compute_ns, tensor_core_ns)
KETTLE_FIELDS(Spent, compiling, on_inputs, in_kernel, checking)
KETTLE_FIELDS(DryRunTally, kernels, built_kernels, cases, followed_cases, extension_seconds,
              triton_seconds)
KETTLE_FIELDS(Verdict, error, remark)

}  // namespace kettle
